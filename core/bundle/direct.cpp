#include "core/bundle/direct.h"

#include "core/base/launch.h"

namespace maquette::bundle {

DirectSolver::DirectSolver(Backend& backend, const Covisibility& covisibility, const Unknowns& unknowns)
    : backend_(backend),
      firstShared_(unknowns.firstShared),
      matrix_(backend, SkylineShape(firstColumns(covisibility, unknowns))),
      folded_(backend, unknowns.sources.size() * (unknowns.count() - firstShared_)) {
    const int cameras = int(covisibility.size());
    std::vector<int> blockOf(PairIndex::rowAt(cameras), -1);
    std::vector<Vec2i> pairs;
    for (int camera = 0; camera < cameras; ++camera)
        for (const int other : covisibility[camera]) {
            if (other > camera) break;
            blockOf[PairIndex::rowAt(camera) + other] = int(pairs.size());
            pairs.push_back({camera, other});
        }
    blockOf_ = {backend, blockOf};
    pairs_ = {backend, pairs};
    blocks_ = {backend, pairs.size() * unknowns.shape.size()};
}

LinearSolver::Solution DirectSolver::solve(const ReducedSystem& system, Elimination& elimination) {
    elimination.multiplyPairs(system.cameraSums, {blockOf_}, pairs_, blocks_);
    const UnfoldedMatrix unfolded{system, {blockOf_}, blocks_};
    forEachPixel(backend_, system.unknowns.sources.count(), system.unknowns.count() - firstShared_,
                 FoldSharedLenses{unfolded, firstShared_, folded_});
    forEachPixel(
        backend_, kTileSize, matrix_.tilePositions().count(),
        AssembleTiles{unfolded, firstShared_, folded_, matrix_.tilePositions(), matrix_.view().tiles});
    return {matrix_.solve()};
}

}  // namespace maquette::bundle
