#include "core/surface/surface_tiles.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/surface/bricks.h"
#include "core/surface/packed.h"
#include "core/surface/volume_part.h"

namespace maquette {

namespace {

using surface::Key, surface::Slots, surface::SortedSamples, surface::Volume;

std::vector<std::uint32_t> samplesInFreeSpace(Backend& backend, const SortedSamples& samples,
                                              const TileBox& box, Span<const DepthView> views) {
    const Span<const std::uint32_t> order = samples.used();
    const Span<const Vec3f> positions = samples.sampling.cloud.positions;
    Slots slots(backend, order.count());
    forEach(backend, order.count(), surface::MarkSamples{positions, order, box, slots});
    if (slots.settle() == 0) return {};
    const Buffer<std::uint32_t> own = packed(samples.order, slots);
    Buffer<std::uint32_t> marks(backend, own.size());
    const Buffer<int> chosen = surface::chooseViews(backend, views, positions, own);
    forEach(backend, own.count(), surface::KeepOccupied{samples.sampling, {views, chosen}, own, marks});
    const std::vector<std::uint32_t> numbers = own.download(), isKept = marks.download();
    std::vector<std::uint32_t> rejected;
    for (std::size_t i = 0; i < numbers.size(); ++i)
        if (isKept[i] == 0) rejected.push_back(numbers[i]);
    return rejected;
}

}  // namespace

SurfaceTiles::SurfaceTiles(Backend& backend, const DeviceCloud& cloud, const SurfaceOptions& options)
    : backend_(backend) {
    if (tileCountFor(cloud.positions.size(), options.tileAboveCells) == 1) return;  // Cells are no more.
    SortedSamples samples = surface::sortSamples(backend, cloud, {}, options);
    const int count = tileCountFor(samples.cellCount, options.tileAboveCells);
    if (count == 1) return;
    Buffer<TileProbe> probes(backend, std::size_t(count) * SceneTiles::kProbesPerTile);
    forEach(backend, probes.count(), surface::ProbeSamples{samples.sampling.cloud, samples.used(), probes});
    tiles_ = {probes.download(), count};
    samples_ = std::move(samples);
}

TileFreeSpace SurfaceTiles::freeSpaceOf(int tile, const std::vector<DepthView>& hostViews) {
    if (hostViews.empty()) return {};
    const Buffer<DepthView> views(backend_, hostViews);
    TileFreeSpace space{samplesInFreeSpace(backend_, samples_, tiles_.box(tile), views)};

    // With fewer samples the volume will have fewer bricks, but no others.
    if (volume_.bricks.empty()) volume_ = layBricks(backend_, samples_);
    const Volume own = partOf(backend_, volume_, tiles_.box(tile), 0);
    const int count = own.bricks.count();
    const Buffer<int> chosen = chooseViewsOfBricks(backend_, own, {0, count}, views);
    Buffer<Key> keys(backend_, count);
    Buffer<std::uint64_t> cells(backend_, count);
    forEach(backend_, count,
            surface::FindFreeCells{own.view(), {views, chosen, surface::kGroupBricks}, keys, cells});
    const std::vector<std::uint64_t> allKeys = keys.download(), allCells = cells.download();
    for (int i = 0; i < count; ++i) {
        if (allCells[i] == 0) continue;
        space.bricks.push_back(allKeys[i]);
        space.cells.push_back(allCells[i]);
    }
    return space;
}

void SurfaceTiles::clear(const std::function<std::shared_ptr<const TileFreeSpace>(int)>& freeSpaceOf) {
    std::vector<std::uint8_t> isRejected(samples_.sampling.cloud.positions.size);
    std::vector<std::pair<Key, std::uint64_t>> bricks;
    for (int tile = 0; tile < tiles_.count(); ++tile) {
        const std::shared_ptr<const TileFreeSpace> space = freeSpaceOf(tile);
        for (const std::uint32_t sample : space->samples) isRejected.at(sample) = 1;
        for (std::size_t i = 0; i < space->bricks.size(); ++i)
            bricks.emplace_back(space->bricks[i], space->cells.at(i));
    }
    std::ranges::sort(bricks);
    std::vector<std::uint64_t> keys, cells;
    for (const auto& [key, bits] : bricks) {
        keys.push_back(key);
        cells.push_back(bits);
    }
    freeBricks_ = {backend_, keys};
    freeCells_ = {backend_, cells};

    volume_ = {};
    Slots slots(backend_, samples_.used().count());
    forEach(backend_, samples_.used().count(),
            surface::MarkAccepted{Buffer<std::uint8_t>(backend_, isRejected), samples_.used(), slots});
    keepSamples(backend_, samples_, slots);
    volume_ = layBricks(backend_, std::exchange(samples_, {}));
}

SurfaceSolver SurfaceTiles::solverOf(int tile, const std::vector<DepthView>& views,
                                     const SurfaceOptions& options) const {
    Volume part = partOf(backend_, volume_, tiles_.box(tile), surface::kHaloCells);
    part.distances = {backend_, part.bricks.size() * surface::kBrickCells};
    part.freeCells = {backend_, part.bricks.size()};
    forEach(backend_, part.bricks.count(),
            surface::LookUpFreeCells{part.bricks, {freeBricks_, freeCells_}, part.freeCells});
    return {backend_, std::move(part), tiles_.box(tile), views, options};
}

SurfaceSolver SurfaceTiles::join(const std::function<std::shared_ptr<const TileContour>(int)>& contourOf,
                                 const SurfaceOptions& options) {
    TileJoiner joiner;
    TileContour whole;
    for (int tile = 0; tile < tiles_.count(); ++tile) {
        const std::shared_ptr<const TileContour> part = contourOf(tile);
        joiner.add(part->shape, part->positions.size());
        joiner.append(whole.positions, part->positions);
        joiner.append(whole.evidence, part->evidence);
        joiner.append(whole.sides, part->sides);
    }
    const float finestCell = std::exchange(volume_, {}).grid.finestCell;
    return {backend_,
            surface::Contour{.positions = {backend_, whole.positions}, .faces = {backend_, joiner.faces()}},
            surface::Testimony{{backend_, whole.evidence}, {backend_, whole.sides}, finestCell}, options};
}

TileContour surface::ownPartOf(Backend& backend, const Volume& volume, const Contour& contour,
                               const Testimony& testimony, const TileBox& box) {
    const int count = contour.positions.count();
    Buffer<Key> names(backend, count);
    Buffer<std::uint8_t> isOwn(backend, count), isOfOthers(backend, count);
    forEach(backend, count, NameVertices{volume.view(), contour.homes, box, names, isOwn});
    isOfOthers.fillBytes(0);
    Slots faces(backend, contour.faces.count()), vertices(backend, count), shared(backend, count);
    forEach(backend, contour.faces.count(), ClaimFaces{contour.faces, isOwn, faces, vertices, isOfOthers});
    faces.settle();
    vertices.settle();
    Buffer<int> numbers(backend, count);
    forEach(backend, count, MarkSharedVertices{vertices, isOfOthers, shared, numbers});
    shared.settle();
    return {{packedFaces(contour.faces, faces, vertices).download(), packed(numbers, shared).download(),
             packed(names, shared).download()},
            packed(contour.positions, vertices).download(),
            packed(testimony.evidence, vertices).download(),
            packed(testimony.sides, vertices).download()};
}

}  // namespace maquette
