#include "core/texture/choice.h"

#include "core/base/launch.h"
#include "core/texture/choice_kernels.h"

namespace maquette::texture {
namespace {

constexpr int kDoubtReach = 4;  ///< In faces; a doubt loses a quarter at each.
constexpr int kSweepsPerRound = 3;

}  // namespace

Buffer<int> bestViews(Backend& backend, Survey& survey, bool rejectOutliers) {
    const Scene scene = survey.scene();
    const int count = scene.faces.count();
    Buffer<Doubts> doubts(backend, count), spread(backend, count);
    doubts.fillBytes(0);
    if (rejectOutliers) {
        forEach(backend, count, DoubtCandidates{scene, doubts});
        for (int pass = 0; pass < kDoubtReach; ++pass) {
            forEach(backend, count, SpreadDoubts{scene, doubts, spread});
            std::swap(doubts, spread);
        }
    }
    Buffer<int> labels(backend, count);
    forEach(backend, count, SettleCosts{scene.views, doubts, survey.candidates(), labels});
    return labels;
}

ChoiceFigures improveChoice(Backend& backend, const Scene& scene, Buffer<int>& labels, float seamCost,
                            int round) {
    const int count = scene.faces.count();
    const Buffer<int> roots = connectedFaces(backend, scene, labels);
    Buffer<ChartMove> moves(backend, count);
    moves.fillBytes(0);
    const Charts charts{scene, labels, roots, moves};
    forEach(backend, count, OfferLabels{charts, round});
    forEach(backend, count, WeighMoves{charts, seamCost});
    forEach(backend, count, VetoMoves{charts});
    forEach(backend, count, MoveCharts{charts, labels});
    for (int sweep = 0; sweep < kSweepsPerRound; ++sweep)
        forEach(backend, count, RelabelFaces{scene, round * kSweepsPerRound + sweep, seamCost, labels});

    Buffer<MeasureChoice::Sum> total(backend, 1);
    sumOver(backend, count, MeasureChoice{scene, labels}, total);
    const MeasureChoice::Sum sum = total.downloadOne(0);
    return {sum[0] + seamCost * sum[1], sum[1], sum[2]};
}

Buffer<int> connectedFaces(Backend& backend, const Scene& scene, Span<const int> keys) {
    const int count = scene.faces.count();
    Buffer<int> parents = surface::singletonSets(backend, count), roots(backend, count);
    forEach(backend, count, JoinAlike{scene.neighbours, keys, {parents}});
    forEach(backend, count, FindRoots{{parents}, roots});
    return roots;
}

}  // namespace maquette::texture
