#include "core/io/glb.h"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"

// The description holds numbers and fixed names only, so it is formatted directly, and the arrays go to the
// file from where they lie.
namespace maquette {
namespace {

// glTF takes these numbers from OpenGL.
constexpr int kUnsignedShort = 5123, kUnsignedInt = 5125, kFloat = 5126;
constexpr int kVertexTarget = 34962, kIndexTarget = 34963;
constexpr int kLinear = 9729, kTrilinear = 9987, kClampToEdge = 33071;

using LinearColor = std::array<std::uint16_t, 4>;

template <class T>
std::string_view bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string listOf(Vec3<T> v) {
    return fmt::format("[{},{},{}]", double(v.x), double(v.y), double(v.z));
}

std::size_t aligned(std::size_t size) {
    return ceilDiv<std::size_t>(size, 4) * 4;
}

/// glTF's vertex colours are linear, unlike its images.
std::vector<LinearColor> linearColors(const std::vector<Rgba8>& colors) {
    std::array<std::uint16_t, 256> table{};
    for (int level = 0; level < 256; ++level) {
        const double value = level / 255.0;
        table[level] = std::uint16_t(
            std::lround(65535 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4))));
    }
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

/// What it is given must outlive it.
class Glb {
public:
    void addPage(const PageMesh& part, const std::string& jpeg) {
        const std::size_t page = images_.size();
        images_.push_back(fmt::format(R"({{"bufferView":{},"mimeType":"image/jpeg"}})", addView(jpeg, 0)));
        textures_.push_back(fmt::format(R"({{"sampler":0,"source":{}}})", page));
        addPrimitive(part, fmt::format(R"(,"TEXCOORD_0":{})", addVertices(part.uvs, kFloat, "VEC2")),
                     fmt::format(R"("baseColorTexture":{{"index":{}}},)", page), true);
    }

    void addPlain(const PageMesh& part, const std::vector<LinearColor>& colors) {
        if (colors.empty()) return addPrimitive(part, "", R"("baseColorFactor":[0.7,0.7,0.7,1],)", false);
        const std::size_t accessor = addVertices(colors, kUnsignedShort, "VEC4", R"(,"normalized":true)");
        addPrimitive(part, fmt::format(R"(,"COLOR_0":{})", accessor), "", true);
    }

    void write(const std::filesystem::path& path, Vec3d origin) const {
        std::string json = description(origin);
        json.resize(aligned(json.size()), ' ');
        const std::size_t total = 28 + json.size() + binarySize_;
        if (total > std::numeric_limits<std::uint32_t>::max())
            throw Error({.code = "too_large",
                         .subject = path.string(),
                         .cause = "a GLB file holds at most 4 GB",
                         .remedy = "Write an OBJ, or lower mesh.max_faces or texture.max_pages.",
                         .fault = Fault::Job});
        const auto word = [](std::size_t value) {
            return std::string(bytesOf(std::vector{std::uint32_t(value)}));
        };
        AtomicFile file(path);
        file.write("glTF" + word(2) + word(total) + word(json.size()) + "JSON" + json + word(binarySize_) +
                   std::string("BIN\0", 4));
        for (const std::string_view piece : pieces_) {
            file.write(piece);
            file.write(std::string(aligned(piece.size()) - piece.size(), '\0'));
        }
        file.commit();
    }

private:
    std::size_t addView(std::string_view bytes, int target) {
        views_.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}{}}})", binarySize_,
                                     bytes.size(),
                                     target == 0 ? "" : fmt::format(R"(,"target":{})", target)));
        pieces_.push_back(bytes);
        binarySize_ += aligned(bytes.size());
        return views_.size() - 1;
    }

    std::size_t addAccessor(std::size_t view, int component, std::size_t count, const char* type,
                            const std::string& more = "") {
        accessors_.push_back(fmt::format(R"({{"bufferView":{},"componentType":{},"count":{},"type":"{}"{}}})",
                                         view, component, count, type, more));
        return accessors_.size() - 1;
    }

    template <class T>
    std::size_t addVertices(const std::vector<T>& values, int component, const char* type,
                            const std::string& more = "") {
        return addAccessor(addView(bytesOf(values), kVertexTarget), component, values.size(), type, more);
    }

    /// Photos bring their own light, so their colours are unlit where the viewer knows how, and matt
    /// elsewhere.
    void addPrimitive(const PageMesh& part, std::string attributes, const std::string& color, bool unlit) {
        Vec3f low = part.positions.front(), high = low;
        for (const Vec3f position : part.positions) {
            low = lowest(low, position);
            high = highest(high, position);
        }
        const std::size_t positions = addVertices(part.positions, kFloat, "VEC3",
                                                  R"(,"min":)" + listOf(low) + R"(,"max":)" + listOf(high));
        if (!part.normals.empty())
            attributes += fmt::format(R"(,"NORMAL":{})", addVertices(part.normals, kFloat, "VEC3"));
        const std::size_t indices = addAccessor(addView(bytesOf(part.faces), kIndexTarget), kUnsignedInt,
                                                3 * part.faces.size(), "SCALAR");
        primitives_.push_back(
            fmt::format(R"({{"attributes":{{"POSITION":{}{}}},"indices":{},"material":{}}})", positions,
                        attributes, indices, materials_.size()));
        materials_.push_back(fmt::format(
            R"({{"name":"page{}","doubleSided":true,"pbrMetallicRoughness":{{{}"metallicFactor":0}}{}}})",
            materials_.size() + 1, color, unlit ? R"(,"extensions":{"KHR_materials_unlit":{}})" : ""));
        usesUnlit_ |= unlit;
    }

    [[nodiscard]] std::string description(Vec3d origin) const {
        std::string json =
            R"({"asset":{"version":"2.0","generator":"Maquette"},"scene":0,"scenes":[{"nodes":[0]}])";
        const auto add = [&](const char* name, const std::vector<std::string>& items) {
            if (!items.empty()) json += fmt::format(R"(,"{}":[{}])", name, joined(items, ","));
        };
        if (usesUnlit_) add("extensionsUsed", {R"("KHR_materials_unlit")"});
        add("nodes", {fmt::format(R"({{"name":"model","mesh":0,"translation":{}}})", listOf(origin))});
        add("meshes", {fmt::format(R"({{"name":"model","primitives":[{}]}})", joined(primitives_, ","))});
        add("materials", materials_);
        if (!textures_.empty())
            add("samplers", {fmt::format(R"({{"magFilter":{},"minFilter":{},"wrapS":{},"wrapT":{}}})",
                                         kLinear, kTrilinear, kClampToEdge, kClampToEdge)});
        add("textures", textures_);
        add("images", images_);
        add("accessors", accessors_);
        add("bufferViews", views_);
        add("buffers", {fmt::format(R"({{"byteLength":{}}})", binarySize_)});
        return json + '}';
    }

    std::vector<std::string> primitives_, materials_, textures_, images_, accessors_, views_;
    std::vector<std::string_view> pieces_;
    std::size_t binarySize_ = 0;
    bool usesUnlit_ = false;
};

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
    Glb glb;
    for (std::size_t page = 0; page < parts.size(); ++page) {
        mendNormals(parts[page].normals);
        if (mesh.pages.empty())
            glb.addPlain(parts[page], colors);
        else
            glb.addPage(parts[page], mesh.pages[page]);
    }
    glb.write(path, shape.origin);
}

}  // namespace maquette
