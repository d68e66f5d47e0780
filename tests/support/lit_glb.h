#pragma once

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cstring>

#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/texture/color.h"

namespace maquette::test {

/// An asset's GLB file, shaded as the glTF specification says, by code that shares nothing with its writer.
class LitGlb {
public:
    struct Sample {
        Vec3f point, plainNormal, normal, color;
        float openness = 0;
    };

    explicit LitGlb(const std::filesystem::path& path) : bytes_(readFile(path)) {
        std::uint32_t length = 0;
        std::memcpy(&length, bytes_.data() + 12, 4);
        json_ = QJsonDocument::fromJson(QByteArray(bytes_.data() + 20, length));
        binary_ = 28 + length;
    }

    [[nodiscard]] const QJsonDocument& json() const { return json_; }
    [[nodiscard]] int faceCount() const {
        return item("accessors", primitive()["indices"])["count"].toInt() / 3;
    }

    /// Spread evenly over its area. The node's translation is left out.
    [[nodiscard]] std::vector<Sample> samples(int count) const {
        const QJsonValue attributes = primitive()["attributes"],
                         material = item("materials", primitive()["material"]);
        const auto positions = array<Vec3f>(attributes["POSITION"]),
                   normals = array<Vec3f>(attributes["NORMAL"]);
        const auto tangents = array<Vec4f>(attributes["TANGENT"]);
        const auto uvs = array<Vec2f>(attributes["TEXCOORD_0"]);
        const auto faces = array<Vec3i>(primitive()["indices"]);
        const Image<Rgba8> colors = image(material["pbrMetallicRoughness"]["baseColorTexture"]),
                           normalMap = image(material["normalTexture"]),
                           occlusion = image(material["occlusionTexture"]);
        std::vector<double> areas{0};
        for (const Vec3i f : faces)
            areas.push_back(areas.back() +
                            norm(cross(positions[f.y] - positions[f.x], positions[f.z] - positions[f.x])));
        std::vector<Sample> all;
        for (Random random(1); int(all.size()) < count;) {
            const Vec3i f =
                faces[std::ranges::upper_bound(areas, random.uniform() * areas.back()) - areas.begin() - 1];
            const float s = random.uniform(), t = random.uniform(), u = minOf(s, t), v = maxOf(s, t);
            const auto mix = [&](auto a, auto b, auto c) { return a * u + b * (v - u) + c * (1 - v); };
            const Vec2f uv = mix(uvs[f.x], uvs[f.y], uvs[f.z]);
            const auto texel = [&](const Image<Rgba8>& map) {
                return texture::PixelQuad(map.view(), uv * float(map.width)).color();
            };
            const Vec3f normal = normalized(mix(normals[f.x], normals[f.y], normals[f.z]));
            const Vec3f tangent =
                normalized(mix(tangents[f.x].xyz(), tangents[f.y].xyz(), tangents[f.z].xyz()));
            const Vec3f m = texel(normalMap) / 127.5f - Vec3f{1, 1, 1};
            all.push_back(
                {mix(positions[f.x], positions[f.y], positions[f.z]), normal,
                 normalized(tangent * m.x + cross(normal, tangent) * (tangents[f.x].w * m.y) + normal * m.z),
                 texel(colors), texel(occlusion).x / 255});
        }
        return all;
    }

private:
    [[nodiscard]] QJsonValue primitive() const { return json_["meshes"][0]["primitives"][0]; }
    [[nodiscard]] QJsonValue item(const char* list, const QJsonValue& index) const {
        return json_[list][index.toInt(-1)];
    }
    [[nodiscard]] std::string_view viewOf(const QJsonValue& owner) const {
        const QJsonValue view = item("bufferViews", owner["bufferView"]);
        return std::string_view(bytes_).substr(binary_ + view["byteOffset"].toInt(),
                                               view["byteLength"].toInt());
    }
    template <class T>
    [[nodiscard]] std::vector<T> array(const QJsonValue& index) const {
        const std::string_view bytes = viewOf(item("accessors", index));
        std::vector<T> values(bytes.size() / sizeof(T));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }
    [[nodiscard]] Image<Rgba8> image(const QJsonValue& use) const {
        return decodePhoto(viewOf(item("images", item("textures", use["index"])["source"])), "A map");
    }

    std::string bytes_;
    QJsonDocument json_;
    std::size_t binary_ = 0;
};

inline float degreesBetween(Vec3f a, Vec3f b) {
    return degrees(std::atan2(norm(cross(a, b)), dot(a, b)));
}

}  // namespace maquette::test
