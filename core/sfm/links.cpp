#include "core/sfm/links.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/partition.h"
#include "core/base/statistics.h"
#include "core/sfm/epipolar.h"
#include "core/sfm/scene.h"

namespace maquette {
namespace {

/// Of a pair; enough for a steady median.
constexpr std::size_t kMatchesSampled = 200;
/// For photos up to 2000 pixels wide. Twice what verification allows, so that only another geometry counts.
constexpr double kContradictionPx = 8;
/// Look-alike sides are a quarter or half a turn apart. A pair's own rotation, under a guessed lens, is off
/// by far less.
constexpr double kLargestTurnErrorDegrees = 35;

bool areNeighbours(const PhotoPair& pair, const std::vector<int>& ranks) {
    return !ranks.empty() && std::abs(ranks[pair.first] - ranks[pair.second]) == 1;
}

/// Nearly all photos are linked to the next, and most have their strongest link to a neighbour.
bool isSequence(const SfmInput& input, const std::vector<int>& ranks) {
    constexpr double kLeastLinked = 0.9, kLeastStrongest = 0.5;
    std::vector<const PhotoPair*> best(input.photos.size());
    for (const PhotoPair& pair : input.pairs)
        for (const int photo : {pair.first, pair.second})
            if (best[photo] == nullptr || pair.inliers.size() > best[photo]->inliers.size())
                best[photo] = &pair;
    const auto count = double(best.size());
    const auto isStep = [&](const PhotoPair& pair) { return areNeighbours(pair, ranks); };
    const auto isToNeighbour = [&](const PhotoPair* pair) { return pair != nullptr && isStep(*pair); };
    return double(std::ranges::count_if(input.pairs, isStep)) >= kLeastLinked * (count - 1) &&
           double(std::ranges::count_if(best, isToNeighbour)) >= kLeastStrongest * count;
}

Rigid3d secondFromFirst(const SparseModel& model, const PhotoPair& pair) {
    return model.photos[pair.second].cameraFromWorld * inverse(model.photos[pair.first].cameraFromWorld);
}

/// `error` is given the two pixels of a match.
template <class Measure>
double medianOver(const SfmInput& input, const PhotoPair& pair, const Measure& error) {
    std::vector<double> errors;
    for (const Match& match : thinned(pair.inliers, kMatchesSampled)) {
        const auto [first, second] = input.pixelsOf(pair, match);
        errors.push_back(std::abs(error(first, second)));
    }
    return median(std::move(errors));
}

double missPx(const SparseModel& model, const SfmInput& input, const PhotoPair& pair, const Rigid3d& pose) {
    const Lensd &first = model.lensOf(pair.first), &second = model.lensOf(pair.second);
    const Mat3d essential = sfm::essentialOf(pose);
    return first.fx * medianOver(input, pair, [&](Vec2f a, Vec2f b) {
               return sfm::sampsonError(essential, {sfm::Ray::of(first, a), sfm::Ray::of(second, b)});
           });
}

/// As the pair's matches have it: the model's where that bears them out, since it knows the lens.
Mat3d turnOf(const SparseModel& model, const SfmInput& input, const PhotoPair& pair) {
    return (areBothPlaced(model, pair) && !contradicts(model, input, pair) ? secondFromFirst(model, pair)
                                                                           : pair.secondFromFirst)
        .rotation;
}

/// Each photo's rotation, chained along the backbone.
std::vector<Mat3d> chainedRotations(const SparseModel& model, const SfmInput& input) {
    std::vector<std::vector<int>> linksOf(input.photos.size());
    for (const int link : backboneOf(input))
        for (const int photo : {input.pairs[link].first, input.pairs[link].second})
            linksOf[photo].push_back(link);
    std::vector<Mat3d> rotations(linksOf.size(), Mat3d::identity());
    std::vector<bool> isReached(linksOf.size());
    for (int root = 0; root < int(linksOf.size()); ++root) {
        for (std::vector<int> open{root}; !open.empty();) {
            const int photo = open.back();
            open.pop_back();
            isReached[photo] = true;
            for (const int link : linksOf[photo]) {
                const PhotoPair& pair = input.pairs[link];
                const int other = pair.first + pair.second - photo;
                if (isReached[other]) continue;
                const Mat3d turn = turnOf(model, input, pair);
                rotations[other] = (other == pair.second ? turn : transposed(turn)) * rotations[photo];
                open.push_back(other);
            }
        }
    }
    return rotations;
}

}  // namespace

std::vector<int> ranksInTime(const SfmInput& input) {
    std::vector<int> byName(input.photos.size());
    std::iota(byName.begin(), byName.end(), 0);
    std::vector<int> order = byName, byClock = byName;
    std::ranges::stable_sort(order, {}, [&](int photo) { return input.photos[photo].timeS; });
    for (int rank = 0; rank < int(order.size()); ++rank) byClock[order[rank]] = rank;
    if (isSequence(input, byClock)) return byClock;
    return isSequence(input, byName) ? byName : std::vector<int>();
}

std::vector<int> backboneOf(const SfmInput& input) {
    // A link in time counts for this many times its matches: enough to beat a look-alike, but not if it is a
    // scrap.
    constexpr double kBonus = 4;
    const std::vector<int> ranks = ranksInTime(input);
    std::vector<int> order(input.pairs.size()), backbone;
    std::iota(order.begin(), order.end(), 0);
    Partition groups(input.photos.size());
    std::ranges::stable_sort(order, std::greater(), [&](int link) {
        return double(input.pairs[link].inliers.size()) *
               (areNeighbours(input.pairs[link], ranks) ? kBonus : 1);
    });
    for (const int link : order) {
        const int first = groups.rootOf(input.pairs[link].first),
                  second = groups.rootOf(input.pairs[link].second);
        if (first == second) continue;
        groups.join(first, second);
        backbone.push_back(link);
    }
    return backbone;
}

double missOf(const SparseModel& model, const SfmInput& input, const PhotoPair& pair) {
    return missPx(model, input, pair, secondFromFirst(model, pair)) /
           sfm::pixelScale(model.lensOf(pair.first));
}

bool contradicts(const SparseModel& model, const SfmInput& input, const PhotoPair& pair) {
    return missOf(model, input, pair) > kContradictionPx;
}

double misfitOf(const SparseModel& model, const SfmInput& input, const PhotoPair& pair) {
    const auto isSphere = [&](int photo) { return model.lensOf(photo).model == LensModel::Spherical; };
    const double own = isSphere(pair.first) && isSphere(pair.second)
                           ? missPx(model, input, pair, pair.secondFromFirst)
                           : medianOver(input, pair, [&](Vec2f a, Vec2f b) {
                                 return sfm::sampsonErrorPx(pair.fundamental, a, b);
                             });
    // A flat pair has no epipolar lines of its own.
    return own > 0 ? missPx(model, input, pair, secondFromFirst(model, pair)) / own : 1;
}

std::vector<PhotoPair> pairsWithoutDoubles(const SparseModel& folded, const SfmInput& input) {
    const std::vector<Mat3d> rotations = chainedRotations(folded, input);
    std::vector<PhotoPair> kept(input.pairs.size());
    parallelFor(kept.size(), [&](std::size_t link) {
        const PhotoPair& pair = input.pairs[link];
        const Mat3d error = transposed(turnOf(folded, input, pair)) * rotations[pair.second] *
                            transposed(rotations[pair.first]);
        if (norm(axisAngleOf(error)) < radians(kLargestTurnErrorDegrees)) kept[link] = pair;
    });
    std::erase_if(kept, [](const PhotoPair& pair) { return pair.inliers.empty(); });
    return kept;
}

}  // namespace maquette
