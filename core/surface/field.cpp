#include "core/surface/field.h"

#include "core/base/launch.h"

namespace maquette::surface {
namespace {

/// The border of a level is only a few cells from its samples, so a few sweeps reach it.
constexpr int kSweeps = 8;

Span<Vec4f> rowsOf(Span<float> cells) {
    return {reinterpret_cast<Vec4f*>(cells.data), cells.size / 4};
}

}  // namespace

void solveLevel(Backend& backend, Volume& volume, int level) {
    const int first = volume.levelStarts[level], cells = volume.brickCount(level) * kBrickCells;
    const Span<float> distances = volume.distances.span().subspan(std::size_t(first) * kBrickCells, cells);
    Buffer<float> pulls(backend, cells), couplings(backend, cells);
    forEach(backend, cells, FitCells{volume.view(), first, distances, pulls, couplings});
    Buffer<float> corrections[] = {{backend, pulls.size()}, {backend, pulls.size()}};
    Span<float> source = pulls;
    for (int sweep = 1; sweep <= kSweeps; ++sweep) {
        const bool last = sweep == kSweeps;
        const Span<float> target = last ? distances : corrections[sweep % 2].span();
        forEach(backend, cells / 4,
                RelaxRows{volume.bricks, first, rowsOf(pulls), rowsOf(couplings), rowsOf(source),
                          rowsOf(target), last});
        source = target;
    }
}

}  // namespace maquette::surface
