#include "core/surface/field.h"

#include "core/base/wide_memory.h"

namespace maquette::surface {
namespace {

/// The border of a level is only a few cells from its samples, so a few sweeps reach it.
constexpr int kSweeps = 8;
static_assert(kSweeps <= 4 * kHaloBricks, "a sweep carries a tile's border one cell inward");

Span<Vec4f> rowsOf(Span<float> cells) {
    return {reinterpret_cast<Vec4f*>(cells.data), cells.size / 4};
}

void solveTile(Backend& backend, Volume& volume, const Witnesses& witnesses, int firstBrick,
               const Buffer<TileBrick>& tile) {
    const int cells = tile.count() * kBrickCells;
    Buffer<float> pulls(backend, cells), couplings(backend, cells);
    forEachWide(backend, cells,
                FitCells{volume.view(), witnesses, firstBrick, tile, volume.distances, pulls, couplings});
    Buffer<float> corrections[] = {{backend, pulls.size()}, {backend, pulls.size()}};
    Span<float> source = pulls;
    for (int sweep = 1; sweep <= kSweeps; ++sweep) {
        const bool last = sweep == kSweeps;
        const Span<float> target = last ? volume.distances.span() : corrections[sweep % 2].span();
        forEach(backend, cells / 4,
                RelaxRows{tile, rowsOf(pulls), rowsOf(couplings), rowsOf(source), rowsOf(target), last});
        source = target;
    }
}

}  // namespace

int tileBricksFor(const Backend& backend) {
    // Smaller tiles would be mostly halo, and larger ones are no faster.
    constexpr std::size_t kFewest = 1 << 12, kMost = 1 << 19;
    constexpr std::size_t kBytesPerBrick = sizeof(TileBrick) + 4 * sizeof(float) * kBrickCells;
    return int(clampTo(backend.bytesFree() / 2 / kBytesPerBrick, kFewest, kMost));
}

Buffer<int> chooseViewsOfBricks(Backend& backend, const Volume& volume, BrickRange bricks,
                                Span<const DepthView> views) {
    Buffer<Vec3f> centres(backend, bricks.end - bricks.begin);
    forEach(backend, centres.count(), ListBrickCentres{volume.view(), bricks.begin, centres});
    return chooseViews(backend, views, centres, {}, kGroupBricks);
}

void solveLevel(Backend& backend, Volume& volume, int level, int tileBricks, Span<const DepthView> views) {
    const int first = volume.levelStarts[level], end = volume.levelStarts[level + 1];
    const Buffer<int> chosen = chooseViewsOfBricks(backend, volume, {first, end}, views);
    for (int begin = first; begin < end; begin += tileBricks)
        solveTile(backend, volume, {views, chosen, kGroupBricks}, first,
                  makeTile(backend, volume, level, {begin, minOf(begin + tileBricks, end)}));
}

}  // namespace maquette::surface
