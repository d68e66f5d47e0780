#include "tests/exports/assimp.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QStandardPaths>
#include <cstring>

#include "core/base/color.h"
#include "core/io/file.h"
#include "tests/support/scratch.h"

namespace maquette::test {
namespace {

namespace fs = std::filesystem;

/// Just enough of a reader for the GLB files that Assimp writes.
class AssimpGlb {
public:
    explicit AssimpGlb(const fs::path& path) : bytes_(readFile(path)) {
        std::uint32_t length = 0;
        std::memcpy(&length, bytes_.data() + 12, 4);
        json_ = QJsonDocument::fromJson(QByteArray(bytes_.data() + 20, length)).object();
        binary_ = std::string_view(bytes_).substr(28 + length);
    }

    [[nodiscard]] TexturedMesh mesh(const fs::path& folderOfImages) const {
        TexturedMesh result;
        for (const QJsonValue mesh : json_["meshes"].toArray())
            for (const QJsonValue primitive : mesh["primitives"].toArray())
                add(result, primitive, folderOfImages);
        return result;
    }

private:
    [[nodiscard]] QJsonValue item(const char* list, const QJsonValue& index) const {
        return json_[list][index.toInt()];
    }
    [[nodiscard]] std::string_view view(const QJsonValue& index) const {
        const QJsonValue found = item("bufferViews", index);
        return binary_.substr(found["byteOffset"].toInt(), found["byteLength"].toInt());
    }
    template <class T>
    [[nodiscard]] std::vector<T> array(const QJsonValue& index) const {
        if (index.isUndefined()) return {};
        const QJsonValue accessor = item("accessors", index);
        std::vector<T> values(accessor["count"].toInt());
        std::memcpy(values.data(), view(accessor["bufferView"]).data() + accessor["byteOffset"].toInt(),
                    values.size() * sizeof(T));
        return values;
    }

    void add(TexturedMesh& mesh, const QJsonValue& primitive, const fs::path& folderOfImages) const {
        Geometry& shape = mesh.geometry;
        const int first = int(shape.positions.size());
        const QJsonValue attributes = primitive["attributes"];
        for (const Vec3f position : array<Vec3f>(attributes["POSITION"])) shape.positions.push_back(position);
        for (const Vec4f color : array<Vec4f>(attributes["COLOR_0"]))
            shape.colors.push_back(toBytes(color.xyz() * 255));
        const std::vector<Vec2f> uvs = array<Vec2f>(attributes["TEXCOORD_0"]);
        const std::vector<int> indices = array<int>(primitive["indices"]);
        for (std::size_t i = 0; i < indices.size(); i += 3) {
            const Vec3i face{indices[i], indices[i + 1], indices[i + 2]};
            shape.faces.push_back(face + Vec3i{first, first, first});
            if (!uvs.empty())
                mesh.faces.push_back({{uvs[face.x], uvs[face.y], uvs[face.z]}, int(mesh.pages.size())});
        }
        if (uvs.empty()) return;
        const QJsonValue color =
            item("materials", primitive["material"])["pbrMetallicRoughness"]["baseColorTexture"];
        const QJsonValue image = item("images", item("textures", color["index"])["source"]);
        mesh.pages.push_back(image["uri"].isString()
                                 ? readFile(folderOfImages / image["uri"].toString().toStdString())
                                 : std::string(view(image["bufferView"])));
    }

    std::string bytes_;
    QJsonObject json_;
    std::string_view binary_;
};

}  // namespace

bool hasAssimp() {
    return !QStandardPaths::findExecutable("assimp").isEmpty();
}

std::optional<TexturedMesh> readWithAssimp(const fs::path& path) {
    const Scratch scratch;
    QProcess assimp;
    assimp.start("assimp", {"export", path.c_str(), (scratch / "read.glb").c_str(), "-fglb2"});
    if (!assimp.waitForFinished(120'000) || assimp.exitCode() != 0) return std::nullopt;
    return AssimpGlb(scratch / "read.glb").mesh(path.parent_path());
}

}  // namespace maquette::test
