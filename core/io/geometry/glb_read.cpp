#include <fmt/core.h>
#include <tiny_gltf.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/directions.h"
#include "core/base/rigid.h"
#include "core/base/text.h"
#include "core/io/geometry/reading.h"
#include "core/io/image_file.h"
#include "core/io/srgb.h"

// Binary glTF, as one mesh with z up and a colour for each vertex.
namespace maquette::geometry_io {
namespace {

constexpr int kDeepestNode = 256, kDeepestJson = 64;
/// Nodes can show one mesh many times, so a small file could ask for any number of corners.
constexpr std::size_t kMostCornersPerByte = 64;

/// Any linear map, and a shift.
struct Placement {
    Mat3d linear = Mat3d::identity();
    Vec3d shift;
};

Placement placementOf(const tinygltf::Node& node) {
    const auto triple = [](const std::vector<double>& v, int first) {
        return Vec3d{v[first], v[first + 1], v[first + 2]};
    };
    if (const std::vector<double>& m = node.matrix; m.size() == 16)
        return {transposed(Mat3d{{triple(m, 0), triple(m, 4), triple(m, 8)}}), triple(m, 12)};
    Placement own;
    for (int axis = 0; axis < 3 && node.scale.size() == 3; ++axis) own.linear(axis, axis) = node.scale[axis];
    if (const std::vector<double>& q = node.rotation; q.size() == 4)
        own.linear = rotationFromQuaternion(Vec4<double>{q[0], q[1], q[2], q[3]}) * own.linear;
    if (node.translation.size() == 3) own.shift = triple(node.translation, 0);
    return own;
}

/// Opens no other file, and decodes no image.
tinygltf::Model modelOf(const Source& source) {
    constexpr std::size_t kJsonStart = 20;
    const std::string_view bytes = source.bytes;
    if (!bytes.starts_with(std::string_view("glTF").substr(0, bytes.size())))
        source.refuse("it does not start like a GLB file");
    if (bytes.size() < kJsonStart) source.refuseCutOff("in its header");
    const std::size_t size = load<std::uint32_t>(&bytes[8]), jsonBytes = load<std::uint32_t>(&bytes[12]);
    if (bytes.size() < size) source.refuseCutOff(bytes.size(), size, "bytes");
    // tinygltf copies nested values by recursion, and believes the lengths of the chunks.
    const std::size_t binary = kJsonStart + jsonBytes;
    if (binary > size ||
        (binary < size && (size - binary < 8 || load<std::uint32_t>(&bytes[binary]) > size - binary - 8)))
        source.refuse("its chunks do not fit in it");
    const auto shallow = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
        if (depth > kDeepestJson) source.refuse("its JSON is nested too deeply");
        return true;
    };
    const auto json = nlohmann::json::parse(bytes.substr(kJsonStart, jsonBytes), shallow, false);
    if (json.contains("extensionsRequired"))
        for (const nlohmann::json& name : json["extensionsRequired"])
            if (name == "KHR_draco_mesh_compression" || name == "EXT_meshopt_compression")
                source.refuse("its meshes are compressed (" + name.get<std::string>() + ')');

    tinygltf::TinyGLTF loader;
    loader.SetImageLoader([](auto...) { return true; }, nullptr);
    loader.SetFsCallbacks({});
    tinygltf::Model model;
    std::string error, ignored;
    try {
        if (loader.LoadBinaryFromMemory(&model, &error, &ignored,
                                        reinterpret_cast<const unsigned char*>(bytes.data()), unsigned(size)))
            return model;
    } catch (const std::exception& thrown) {
        error = thrown.what();
    }
    source.refuse(
        fmt::format("it is damaged, or needs other files ({})", trimmed(error.substr(0, error.find('\n')))));
}

class GlbReader {
public:
    explicit GlbReader(const Source& source)
        : source_(source), model_(modelOf(source)), budget_(kMostCornersPerByte * source.bytes.size()) {}

    Content read() {
        const Placement zUpFromYUp{kZUpFromYUp};
        if (model_.scenes.empty())
            for (const tinygltf::Mesh& mesh : model_.meshes) addMesh(mesh, zUpFromYUp);
        else
            for (const int node : at(model_.scenes, maxOf(model_.defaultScene, 0)).nodes)
                addNode(node, zUpFromYUp, 0);
        if (!hasColor_) content_.colors.clear();
        for (Vec3f& normal : content_.normals) normal = normalized(normal);
        return std::move(content_);
    }

private:
    template <class T>
    [[nodiscard]] const T& at(const std::vector<T>& list, int index) const {
        if (index < 0 || index >= std::ssize(list))
            source_.refuse("it refers to a part that it does not have");
        return list[index];
    }

    void spend(std::size_t amount) {
        if (amount > budget_) source_.refuse("its nodes repeat its meshes too often");
        budget_ -= amount;
    }

    [[nodiscard]] std::string_view bytesOf(const tinygltf::BufferView& view) const {
        const std::vector<unsigned char>& data = at(model_.buffers, view.buffer).data;
        if (view.byteOffset > data.size() || view.byteLength > data.size() - view.byteOffset)
            source_.refuse("a part lies outside its buffer");
        return {reinterpret_cast<const char*>(data.data()) + view.byteOffset, view.byteLength};
    }

    /// Up to three components of each element.
    std::vector<Vec3d> valuesOf(int index) {
        static const std::map<int, std::pair<Scalar, double>> kTypes{
            {TINYGLTF_COMPONENT_TYPE_BYTE, {Scalar::Int8, 127}},
            {TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE, {Scalar::Uint8, 255}},
            {TINYGLTF_COMPONENT_TYPE_SHORT, {Scalar::Int16, 32767}},
            {TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT, {Scalar::Uint16, 65535}},
            {TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, {Scalar::Uint32, 1}},
            {TINYGLTF_COMPONENT_TYPE_FLOAT, {Scalar::Float, 1}}};
        const tinygltf::Accessor& accessor = at(model_.accessors, index);
        if (accessor.sparse.isSparse || !kTypes.contains(accessor.componentType))
            source_.refuse("it has sparse values, or some of an unknown type");
        const auto [type, full] = kTypes.at(accessor.componentType);
        const tinygltf::BufferView& view = at(model_.bufferViews, accessor.bufferView);
        const std::string_view bytes = bytesOf(view).substr(minOf(accessor.byteOffset, view.byteLength));
        const int components = maxOf(tinygltf::GetNumComponentsInType(accessor.type), 1);
        const std::size_t size = components * sizeOf(type), stride = maxOf(view.byteStride, size);
        if (accessor.count > 0 &&
            (size > bytes.size() || accessor.count - 1 > (bytes.size() - size) / stride))
            source_.refuse("a part lies outside its buffer");
        spend(accessor.count);
        std::vector<Vec3d> values(accessor.count);
        for (std::size_t i = 0; i < values.size(); ++i)
            for (int k = 0; k < minOf(components, 3); ++k)
                values[i][k] = loadScalar(&bytes[i * stride + k * sizeOf(type)], type) /
                               (accessor.normalized ? full : 1);
        return values;
    }

    std::vector<Vec3d> attribute(const tinygltf::Primitive& primitive, const std::string& name) {
        const auto found = primitive.attributes.find(name);
        return found == primitive.attributes.end() ? std::vector<Vec3d>() : valuesOf(found->second);
    }

    /// Empty if it cannot be had.
    const Image<Rgba8>& imageOf(int texture) {
        const auto [entry, isNew] = images_.try_emplace(at(model_.textures, texture).source);
        try {
            if (isNew)
                entry->second = decodePhoto(
                    bytesOf(at(model_.bufferViews, at(model_.images, entry->first).bufferView)), "");
        } catch (const Error&) {
            content_.extras.warnings.push_back(
                source_.warning("colors_dropped", "a texture is missing or cannot be read."));
        }
        return entry->second;
    }

    /// Linear, and empty without any.
    std::vector<Vec3d> colorsOf(const tinygltf::Primitive& primitive, std::size_t count) {
        std::vector<Vec3d> colors = attribute(primitive, "COLOR_0");
        if (colors.size() != count) colors.clear();
        if (primitive.material < 0) return colors;
        const tinygltf::TextureInfo& texture =
            at(model_.materials, primitive.material).pbrMetallicRoughness.baseColorTexture;
        if (texture.index < 0) return colors;
        const std::vector<Vec3d> places =
            attribute(primitive, "TEXCOORD_" + std::to_string(texture.texCoord));
        const Image<Rgba8>& image = imageOf(texture.index);
        if (places.size() != count || image.pixels.empty()) return colors;
        colors.resize(count, {1, 1, 1});
        const auto pixel = [](double place, int size) {
            const double within = place == 1 ? 1 : place - std::floor(place);
            return within > 0 ? minOf(int(within * size), size - 1) : 0;
        };
        for (std::size_t i = 0; i < count; ++i) {
            const Rgba8 texel = image(pixel(places[i].x, image.width), pixel(places[i].y, image.height));
            for (int k = 0; k < 3; ++k)
                colors[i][k] *= linearFromSrgb(Vec3i{texel.r, texel.g, texel.b}[k] / 255.0);
        }
        return colors;
    }

    /// Returns where each has gone. A vertex is repeated at each seam of a texture, and becomes one again.
    std::vector<std::int64_t> addVertices(const tinygltf::Primitive& primitive, const Placement& placement) {
        constexpr double kUncolored = 0.6;
        const std::vector<Vec3d> positions = attribute(primitive, "POSITION"),
                                 normals = attribute(primitive, "NORMAL"),
                                 colors = colorsOf(primitive, positions.size());
        const Mat3d normalTurn = transposed(inverse(placement.linear));
        hasColor_ = hasColor_ || !colors.empty();
        std::vector<std::int64_t> places;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            const Vec3d position = placement.linear * positions[i] + placement.shift + Vec3d{};
            auto place = std::int64_t(content_.positions.size());
            if (primitive.mode != TINYGLTF_MODE_POINTS)
                place = welded_.try_emplace(std::bit_cast<std::array<std::uint64_t, 3>>(position), place)
                            .first->second;
            if (place == std::ssize(content_.positions)) {
                const Vec3d color = colors.empty() ? Vec3d{kUncolored, kUncolored, kUncolored} : colors[i];
                content_.positions.push_back(position);
                content_.colors.push_back(
                    Vec3d{srgbFromLinear(color.x), srgbFromLinear(color.y), srgbFromLinear(color.z)}
                        .as<float>());
                content_.normals.emplace_back();
            }
            if (i < normals.size())
                content_.normals[place] += normalized(normalTurn * normals[i]).as<float>();
            places.push_back(place);
        }
        return places;
    }

    void addMesh(const tinygltf::Mesh& mesh, const Placement& placement) {
        const bool isMirrored = determinant(placement.linear) < 0;
        for (const tinygltf::Primitive& primitive : mesh.primitives) {
            spend(1);
            const int mode = primitive.mode;
            if (mode != TINYGLTF_MODE_POINTS && mode < TINYGLTF_MODE_TRIANGLES) continue;  // Lines.
            const std::vector<std::int64_t> places = addVertices(primitive, placement);
            if (mode == TINYGLTF_MODE_POINTS) continue;
            std::vector<std::int64_t> corners = primitive.indices < 0 ? places : std::vector<std::int64_t>();
            for (const Vec3d index :
                 primitive.indices < 0 ? std::vector<Vec3d>() : valuesOf(primitive.indices))
                corners.push_back(
                    index.x >= 0 && index.x < double(places.size()) ? places[std::size_t(index.x)] : -1);
            for (std::size_t i = 2; i < corners.size(); i += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
                std::array face{corners[mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2], corners[i - 1],
                                corners[i]};
                if (isMirrored != (mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1))
                    std::swap(face[0], face[1]);
                content_.corners.insert(content_.corners.end(), face.begin(), face.end());
                content_.endPolygon();
            }
        }
    }

    void addNode(int index, const Placement& parent, int depth) {
        if (depth > kDeepestNode) source_.refuse("its nodes hold each other");
        spend(1);
        const tinygltf::Node& node = at(model_.nodes, index);
        const Placement own = placementOf(node),
                        whole{parent.linear * own.linear, parent.linear * own.shift + parent.shift};
        if (node.mesh >= 0) addMesh(at(model_.meshes, node.mesh), whole);
        for (const int child : node.children) addNode(child, whole, depth + 1);
    }

    const Source& source_;
    tinygltf::Model model_;
    std::size_t budget_;
    std::map<int, Image<Rgba8>> images_;
    std::map<std::array<std::uint64_t, 3>, std::int64_t> welded_;
    bool hasColor_ = false;
    Content content_;
};

}  // namespace

Content readGlb(const Source& source) {
    return GlbReader(source).read();
}

}  // namespace maquette::geometry_io
