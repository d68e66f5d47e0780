#include "core/io/glb.h"

#include <array>

#include "core/base/error.h"
#include "core/io/glb_file.h"
#include "core/io/srgb.h"

namespace maquette {
namespace {

constexpr const char* kUnlit = "KHR_materials_unlit";
constexpr int kFloat = TINYGLTF_COMPONENT_TYPE_FLOAT;
constexpr double kRoughness = 0.9;

using LinearColor = std::array<std::uint16_t, 4>;

/// glTF's vertex colours are linear, unlike its images.
std::vector<LinearColor> linearColors(const std::vector<Rgba8>& colors) {
    std::array<std::uint16_t, 256> table{};
    for (int level = 0; level < 256; ++level)
        table[level] = std::uint16_t(std::lround(65535 * linearFromSrgb(level / 255.0)));
    std::vector<LinearColor> result;
    result.reserve(colors.size());
    for (const Rgba8 color : colors)
        result.push_back({table[color.r], table[color.g], table[color.b], 65535});
    return result;
}

/// glTF allows no normal of another length than 1.
void mendNormals(std::vector<Vec3f>& normals) {
    for (Vec3f& normal : normals)
        if (!(std::abs(squaredNorm(normal) - 1) < 1e-3f)) normal = {0, 1, 0};
}

template <class T>
std::vector<double> listOf(Vec3<T> v) {
    return {v.x, v.y, v.z};
}

template <class T>
int addAccessor(GlbFile& glb, const std::vector<T>& values, int component, int type,
                int target = TINYGLTF_TARGET_ARRAY_BUFFER) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    tinygltf::Accessor accessor;
    accessor.bufferView = glb.addView(bytes, target);
    accessor.componentType = component;
    accessor.type = type;
    accessor.count =
        bytes.size() / tinygltf::GetComponentSizeInBytes(component) / tinygltf::GetNumComponentsInType(type);
    return append(glb.model.accessors, accessor);
}

int addPositions(GlbFile& glb, const std::vector<Vec3f>& positions) {
    Vec3f low = positions.front(), high = low;
    for (const Vec3f position : positions) {
        low = lowest(low, position);
        high = highest(high, position);
    }
    const int index = addAccessor(glb, positions, TINYGLTF_COMPONENT_TYPE_FLOAT, TINYGLTF_TYPE_VEC3);
    glb.model.accessors[index].minValues = listOf(low);
    glb.model.accessors[index].maxValues = listOf(high);
    return index;
}

int addColors(GlbFile& glb, const std::vector<LinearColor>& colors) {
    const int index = addAccessor(glb, colors, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, TINYGLTF_TYPE_VEC4);
    glb.model.accessors[index].normalized = true;
    return index;
}

int addTexture(GlbFile& glb, const std::string& file, const char* type = "image/jpeg") {
    tinygltf::Sampler sampler;
    sampler.magFilter = TINYGLTF_TEXTURE_FILTER_LINEAR;
    sampler.minFilter = TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR;
    sampler.wrapS = sampler.wrapT = TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE;
    glb.model.samplers = {sampler};
    tinygltf::Image image;
    image.bufferView = glb.addView(file);
    image.mimeType = type;
    tinygltf::Texture texture;
    texture.sampler = 0;
    texture.source = append(glb.model.images, image);
    return append(glb.model.textures, texture);
}

/// Photos bring their own light, so their colours are unlit where the viewer knows how, and matt elsewhere.
/// `texture` is -1 for none.
int addMaterial(tinygltf::Model& model, int texture, bool fromPhotos) {
    tinygltf::Material material;
    material.name = "page" + std::to_string(model.materials.size() + 1);
    material.doubleSided = true;
    material.pbrMetallicRoughness.metallicFactor = 0;
    material.pbrMetallicRoughness.baseColorTexture.index = texture;
    if (fromPhotos) {
        material.extensions[kUnlit] = {};
        model.extensionsUsed = {kUnlit};
    } else {
        material.pbrMetallicRoughness.baseColorFactor = {0.7, 0.7, 0.7, 1};
    }
    return append(model.materials, material);
}

/// Photos show nothing of how a surface shines, so it is matt.
int addLitMaterial(GlbFile& glb, const LitMesh& mesh) {
    tinygltf::Material material;
    material.name = "asset";
    material.doubleSided = true;
    material.pbrMetallicRoughness.metallicFactor = 0;
    material.pbrMetallicRoughness.roughnessFactor = kRoughness;
    material.pbrMetallicRoughness.baseColorTexture.index = addTexture(glb, mesh.textured.pages.front());
    material.normalTexture.index = addTexture(glb, mesh.normalMap, "image/png");
    material.occlusionTexture.index = addTexture(glb, mesh.occlusionMap, "image/png");
    return append(glb.model.materials, material);
}

tinygltf::Primitive& addPrimitive(GlbFile& glb, const PageMesh& part, int material,
                                  const std::vector<LinearColor>& colors = {}) {
    tinygltf::Primitive primitive;
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    std::map<std::string, int>& attributes = primitive.attributes;
    if (!part.uvs.empty()) attributes["TEXCOORD_0"] = addAccessor(glb, part.uvs, kFloat, TINYGLTF_TYPE_VEC2);
    if (!colors.empty()) attributes["COLOR_0"] = addColors(glb, colors);
    attributes["POSITION"] = addPositions(glb, part.positions);
    if (!part.normals.empty())
        attributes["NORMAL"] = addAccessor(glb, part.normals, kFloat, TINYGLTF_TYPE_VEC3);
    primitive.indices = addAccessor(glb, part.faces, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT,
                                    TINYGLTF_TYPE_SCALAR, TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
    primitive.material = material;
    return glb.model.meshes.front().primitives.emplace_back(primitive);
}

/// One node at the origin, with one mesh that has no primitives yet.
void startScene(tinygltf::Model& model, Vec3d origin) {
    model.asset.generator = "Maquette";
    model.meshes.emplace_back().name = "model";
    tinygltf::Node& node = model.nodes.emplace_back();
    node.name = "model";
    node.mesh = 0;
    node.translation = listOf(origin);
    model.scenes.emplace_back().nodes = {0};
    model.defaultScene = 0;
}

}  // namespace

void writeGlb(const std::filesystem::path& path, const TexturedMesh& mesh) {
    const Geometry& shape = mesh.geometry;
    if (shape.faces.empty())
        throw Error({.code = "no_faces",
                     .subject = path.string(),
                     .cause = "GLB is for meshes, and this is a cloud of points",
                     .remedy = "Write a PLY, LAS or XYZ file instead."});
    std::vector<PageMesh> parts = splitByPage(mesh);
    std::vector<LinearColor> colors;
    if (mesh.pages.empty()) {
        parts.push_back({.positions = shape.positions, .normals = shape.normals, .faces = shape.faces});
        colors = linearColors(shape.colors);
    }
    GlbFile glb;
    startScene(glb.model, shape.origin);
    for (std::size_t page = 0; page < parts.size(); ++page) {
        if (parts[page].faces.empty()) continue;
        mendNormals(parts[page].normals);
        const int texture = mesh.pages.empty() ? -1 : addTexture(glb, mesh.pages[page]);
        addPrimitive(glb, parts[page], addMaterial(glb.model, texture, texture >= 0 || !colors.empty()),
                     colors);
    }
    glb.write(path);
}

void writeGlb(const std::filesystem::path& path, const LitMesh& mesh) {
    PageMesh part = splitByPage(mesh.textured).front();
    mendNormals(part.normals);
    std::vector<Vec4f> tangents;
    for (const Vec3f tangent : mesh.tangentsOf(part))
        tangents.push_back({tangent.x, tangent.y, tangent.z, 1});
    GlbFile glb;
    startScene(glb.model, mesh.textured.geometry.origin);
    glb.model.meshes.front().extras =
        tinygltf::Value(tinygltf::Value::Object{{"error", tinygltf::Value(double(mesh.error))}});
    const int accessor = addAccessor(glb, tangents, kFloat, TINYGLTF_TYPE_VEC4);
    addPrimitive(glb, part, addLitMaterial(glb, mesh)).attributes["TANGENT"] = accessor;
    glb.write(path);
}

}  // namespace maquette
