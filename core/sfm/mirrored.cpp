#include "core/sfm/mirrored.h"

#include <algorithm>

#include "core/base/partition.h"
#include "core/features/mirror.h"
#include "core/matching/pair_solver.h"
#include "core/sfm/links.h"

namespace maquette {
namespace {

constexpr std::size_t kMostLinksTried = 8;
/// Of the backbone's usual link. A weaker one is tried, and counts as mirrored if turned over it is stronger
/// than this,
constexpr double kWeakShare = 0.5;
/// and this many times as strong as it was. A symmetric wall matches its mirror image too, but not better
/// than itself.
constexpr double kLeastGain = 3;

}  // namespace

std::vector<int> findMirrored(Backend& backend, const SfmInput& input,
                              const std::function<std::shared_ptr<const Features>(int photo)>& featuresOf) {
    std::vector<int> links = backboneOf(input);
    if (links.size() < 2) return {};
    const auto strength = [&](int link) { return double(input.pairs[link].inliers.size()); };
    std::ranges::stable_sort(links, {}, strength);
    const double weak = kWeakShare * strength(links[links.size() / 2]);
    const auto isTurnedOver = [&](int link) {
        const PhotoPair& pair = input.pairs[link];
        const auto lensOf = [&](int photo) { return input.lenses[input.photos[photo].lens].lens; };
        const auto first = featuresOf(pair.first);
        const Features second = mirrored(backend, *featuresOf(pair.second));
        PairSolver solver(backend, {first.get(), lensOf(pair.first)}, {&second, lensOf(pair.second)}, {});
        solver.runToEnd();
        return double(solver.pair().inliers.size()) > maxOf(weak, kLeastGain * strength(link));
    };

    // Each photo is there twice, as it is and turned over. A link joins like with like, unless it flips.
    const int count = int(input.photos.size());
    Partition sides(2 * input.photos.size());
    for (std::size_t rank = 0; rank < links.size(); ++rank) {
        const PhotoPair& pair = input.pairs[links[rank]];
        const bool flips =
            rank < kMostLinksTried && strength(links[rank]) < weak && isTurnedOver(links[rank]);
        sides.join(pair.first, pair.second + (flips ? count : 0));
        sides.join(pair.first + count, pair.second + (flips ? 0 : count));
    }
    std::vector<int> sizes(2 * input.photos.size()), found;
    for (int photo = 0; photo < count; ++photo) ++sizes[sides.rootOf(photo)];
    for (int photo = 0; photo < count; ++photo) {
        // Of two equal sides, that of the first photo is taken to be right.
        const int own = sides.rootOf(photo), other = sides.rootOf(photo + count);
        if (sizes[own] < sizes[other] || (sizes[own] == sizes[other] && other < own)) found.push_back(photo);
    }
    return found;
}

}  // namespace maquette
