#include "core/surface/tiling.h"

#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace maquette {
namespace {

/// Tiles are smaller than the largest whole scene, so that one just beyond it has some to share.
constexpr std::size_t kTilesAtThreshold = 4;
/// A camera whose pixels are this many times as wide as the finest at a place adds nothing there.
constexpr float kCoarsestView = 6;

/// Requires a probe.
raster::RunBounds boundsOf(const std::vector<TileProbe>& probes) {
    raster::RunBounds bounds{probes.front().position, probes.front().position};
    for (const TileProbe& probe : probes)
        bounds = {lowest(bounds.low, probe.position), highest(bounds.high, probe.position)};
    return bounds;
}

/// Infinite outside its frame.
float pixelAt(const Viewpoint& viewpoint, Vec3f point) {
    const Vec3f p = viewpoint.cameraFromWorld * point;
    const bool isInFrame = p.z > 0 && viewpoint.camera.contains(viewpoint.camera.project(p));
    return isInFrame ? p.z / viewpoint.camera.fx : INFINITY;
}

}  // namespace

int tileCountFor(std::size_t size, int tileAbove) {
    return size <= std::size_t(tileAbove) ? 1
                                          : int(ceilDiv(kTilesAtThreshold * size, std::size_t(tileAbove)));
}

SceneTiles::SceneTiles(std::vector<TileProbe> probes, int count) : tiles_(count) {
    divide(0, count, {}, std::move(probes));
}

void SceneTiles::divide(int first, int end, TileBox box, std::vector<TileProbe> probes) {
    if (end - first == 1) {
        tiles_[first].box = box;
        tiles_[first].probes = std::move(probes);
        return;
    }
    // Across the longest side of their middle half, which a far background does not stretch.
    const auto along = [&](int axis, double share) {
        return quantile(probes, share, [axis](const TileProbe& probe) { return probe.position[axis]; });
    };
    Vec3f spread;
    for (int axis = 0; axis < 3; ++axis) spread[axis] = along(axis, 0.75) - along(axis, 0.25);
    const int middle = (first + end) / 2;
    const int axis = spread.x >= maxOf(spread.y, spread.z) ? 0 : (spread.y >= spread.z ? 1 : 2);
    const float cut =
        clampTo(along(axis, double(middle - first) / (end - first)), box.low[axis], box.high[axis]);
    TileBox lower = box, upper = box;
    lower.high[axis] = upper.low[axis] = cut;
    std::vector<TileProbe> below, above;
    for (const TileProbe& probe : probes) (probe.position[axis] < cut ? below : above).push_back(probe);
    tiles_[middle].axis = axis;
    divide(first, middle, lower, std::move(below));
    divide(middle, end, upper, std::move(above));
}

int SceneTiles::tileOf(Vec3f point) const {
    int first = 0;
    for (int end = count(); end - first > 1;) {
        const int middle = (first + end) / 2, axis = tiles_[middle].axis;
        (point[axis] < tiles_[middle].box.low[axis] ? end : first) = middle;
    }
    return first;
}

std::vector<int> SceneTiles::viewpointsOf(int tile, const std::vector<Viewpoint>& viewpoints) const {
    const std::vector<TileProbe>& probes = tiles_[tile].probes;
    if (probes.empty()) return {};
    const auto [low, high] = boundsOf(probes);
    std::vector<int> chosen;
    for (int i = 0; i < int(viewpoints.size()); ++i)
        if (viewpoints[i].mayShow(low, high)) chosen.push_back(i);
    // The nearest camera may stand behind a wall, so the probe's own pixel has a say.
    std::vector<float> finest(probes.size(), INFINITY);
    parallelFor(probes.size(), [&](std::size_t k) {
        for (const int i : chosen) finest[k] = minOf(finest[k], pixelAt(viewpoints[i], probes[k].position));
        finest[k] = maxOf(finest[k], probes[k].pixel);
    });
    std::erase_if(chosen, [&](int i) {
        for (std::size_t k = 0; k < probes.size(); ++k)
            if (pixelAt(viewpoints[i], probes[k].position) < kCoarsestView * finest[k]) return false;
        return true;
    });
    return chosen;
}

std::vector<int> TileFaces::compact(std::size_t vertexCount) {
    std::vector<int> numbers(vertexCount), used;
    for (const Vec3i face : faces) numbers[face.x] = numbers[face.y] = numbers[face.z] = 1;
    for (const int vertex : shared) numbers[vertex] = 1;
    for (int vertex = 0; vertex < int(vertexCount); ++vertex)
        if (std::exchange(numbers[vertex], int(used.size())) != 0) used.push_back(vertex);
    for (Vec3i& face : faces) face = {numbers[face.x], numbers[face.y], numbers[face.z]};
    for (int& vertex : shared) vertex = numbers[vertex];
    return used;
}

void TileJoiner::add(const TileFaces& tile, std::size_t vertexCount) {
    numbers_.assign(vertexCount, -1);
    for (std::size_t i = 0; i < tile.shared.size(); ++i)
        if (const auto known = named_.find(tile.names[i]); known != named_.end())
            numbers_[tile.shared[i]] = known->second;
    for (int& number : numbers_)
        if (number < 0) number = vertexCount_++;
    for (std::size_t i = 0; i < tile.shared.size(); ++i)
        named_.emplace(tile.names[i], numbers_[tile.shared[i]]);
    for (const Vec3i face : tile.faces)
        faces_.push_back({numbers_[face.x], numbers_[face.y], numbers_[face.z]});
}

}  // namespace maquette
