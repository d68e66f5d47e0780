#include "core/pipeline/stages/tile_units.h"

#include "core/pipeline/photos/read_ahead.h"
#include "core/stereo/undistort.h"

namespace maquette {

std::vector<int> TileUnits::ownTiles(std::size_t count) const {
    return context_.ownShare(firstNumbers(count));
}

std::vector<Key> tileKeys(const Key& round, const SceneTiles& tiles) {
    std::vector<Key> keys(tiles.count(), round);
    for (int tile = 0; tile < tiles.count(); ++tile) {
        keys[tile].add(tile);
        for (int axis = 0; axis < 3; ++axis)
            keys[tile].add(tiles.box(tile).low[axis]).add(tiles.box(tile).high[axis]);
    }
    return keys;
}

Unit tileSpan(int tile, int count, float from, float to) {
    const Unit even = Unit::nth(tile, count);
    return {.progressFrom = std::lerp(from, to, even.progressFrom),
            .progressTo = std::lerp(from, to, even.progressTo)};
}

void leaveToFirstShard(const StageContext& context) {
    if (context.shard().index != 0) throw AwaitsShards();
}

bool mayExceedCells(std::size_t photoCount, const SettingValues& settings, double cells) {
    // A photo of 4 by 3 has four pixels to a cell, and a place is in three photos or more.
    constexpr double kCellsPerSquaredSide = 0.75 / 4 / 3;
    const double side = longestSideFor(optionsFrom<QualityOptions>(settings).quality);
    return double(photoCount) * kCellsPerSquaredSide * side * side > cells;
}

void transferFaces(Archive& archive, TileFaces& shape, std::size_t vertexCount) {
    archive(shape.faces, shape.shared, shape.names);
    if (!archive.reading()) return;
    requireSound(shape.faces, vertexCount);
    requireSound(shape.names.size() == shape.shared.size());
    for (const int vertex : shape.shared) requireSound(isIndex(vertex, vertexCount));
}

}  // namespace maquette
