#include "core/io/tileset.h"

#include <nlohmann/json.hpp>

#include "core/base/directions.h"
#include "core/base/transform.h"
#include "core/io/file.h"
#include "core/io/glb.h"

namespace maquette {
namespace {

using Json = nlohmann::ordered_json;

std::string uriOf(const std::string& name) {
    return std::string(kTilesFolder) + '/' + name + ".glb";
}

Json toJson(const TileNode& tile) {
    const Vec3d low = tile.low.as<double>(), high = tile.high.as<double>(), centre = (low + high) / 2;
    // Some readers cannot turn a box that has no thickness.
    const double least = 1e-6 * norm(high - low);
    const Vec3d half = highest((high - low) / 2, Vec3d{least, least, least});
    Json json;
    json["boundingVolume"]["box"] = {centre.x, centre.y, centre.z, half.x, 0, 0, 0, half.y, 0, 0, 0, half.z};
    json["geometricError"] = tile.error;
    json["content"]["uri"] = uriOf(tile.name);
    for (const TileNode& child : tile.children) json["children"].push_back(toJson(child));
    return json;
}

}  // namespace

void writeTile(const std::filesystem::path& folder, const std::string& name, TexturedMesh mesh) {
    // glTF has y up, which a reader of tiles turns back.
    transform(mesh.geometry, Similarity{.rotation = kYUpFromZUp});
    writeGlb(folder / uriOf(name), mesh);
}

void writeTileset(const std::filesystem::path& folder, const TileNode& root,
                  const Similarity& placeFromTiles) {
    Json json;
    json["asset"] = {{"version", "1.1"}, {"extras", {{"generator", "Maquette"}}}};
    // The error of showing nothing at all.
    json["geometricError"] = maxOf<double>(norm(root.high - root.low), 2 * root.error);
    Json& top = json["root"] = {{"refine", "REPLACE"}};
    for (int column = 0; column < 4; ++column) {
        const Vec3d values = column < 3 ? placeFromTiles.rotation.column(column) * placeFromTiles.scale
                                        : placeFromTiles.translation;
        for (const double value : {values.x, values.y, values.z, column < 3 ? 0.0 : 1.0})
            top["transform"].push_back(value);
    }
    top.update(toJson(root));
    writeFile(folder / kTilesetFile, json.dump(1) + '\n');
}

}  // namespace maquette
