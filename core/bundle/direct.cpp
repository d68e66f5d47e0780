#include "core/bundle/direct.h"

#include "core/base/launch.h"

namespace maquette::bundle {

DirectSolver::DirectSolver(Backend& backend, const Covisibility& covisibility, const Unknowns& unknowns)
    : backend_(backend),
      matrix_(backend, SkylineShape(firstColumns(covisibility, unknowns))),
      folded_(backend, unknowns.sources.size() * unknowns.sharedCount()),
      corner_(backend, square(std::size_t(unknowns.sharedCount()))),
      wordsPerRow_(ceilDiv(int(covisibility.size()), 32)) {
    std::vector<PairIndex::Word> words(covisibility.size() * wordsPerRow_);
    std::vector<int> rowStart{0}, neighbourStart{0}, neighbours;
    std::vector<Vec2i> pairs;
    for (int camera = 0; camera < int(covisibility.size()); ++camera) {
        neighbours.push_back(camera);
        for (const int other : covisibility[camera]) {
            if (other != camera) neighbours.push_back(other);
            if (other > camera) continue;
            PairIndex::Word& word = words[std::size_t(camera) * wordsPerRow_ + other / 32];
            if (word.bits == 0) word.first = int(pairs.size());
            word.bits |= 1U << other % 32;
            pairs.push_back({camera, other});
        }
        rowStart.push_back(int(pairs.size()));
        neighbourStart.push_back(int(neighbours.size()));
    }
    words_ = {backend, words};
    rowStart_ = {backend, rowStart};
    pairs_ = {backend, pairs};
    blocks_ = {backend, pairs.size() * unknowns.shape.size()};
    if (unknowns.sharedCount() == 0) return;
    neighbourStart_ = {backend, neighbourStart};
    neighbours_ = {backend, neighbours};
}

LinearSolver::Solution DirectSolver::solve(const ReducedSystem& system, Elimination& elimination) {
    const UnknownView& unknowns = system.unknowns;
    const PairIndex index{words_, wordsPerRow_, rowStart_};
    elimination.multiplyPairs(system.cameraSums, index, pairs_, blocks_);
    const UnfoldedMatrix unfolded{system, index, blocks_};
    forEachPixel(backend_, unknowns.sources.count(), unknowns.sharedCount(),
                 FoldSharedLenses{unfolded, neighbourStart_, neighbours_, folded_});
    const SourceSums<FoldedTerm> sharedRows{
        unknowns, {folded_, unknowns.sources.size}, unknowns.sharedCount(), corner_};
    forEach(backend_, corner_.count(), sharedRows);
    forEach(backend_, matrix_.view().tiles.count(),
            AssembleTiles{unfolded, sharedRows, matrix_.tilePositions(), matrix_.view().tiles});
    return {matrix_.solve()};
}

}  // namespace maquette::bundle
