#include "core/sfm/mirrored.h"

#include <algorithm>
#include <numeric>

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

    // Joins the photos link by link, and keeps each one's side within its group.
    std::vector<int> groups(input.photos.size()), sides(groups.size(), 1);
    std::iota(groups.begin(), groups.end(), 0);
    for (std::size_t rank = 0; rank < links.size(); ++rank) {
        const PhotoPair& pair = input.pairs[links[rank]];
        const bool flips =
            rank < kMostLinksTried && strength(links[rank]) < weak && isTurnedOver(links[rank]);
        const int joining = groups[pair.second],
                  change = sides[pair.first] * sides[pair.second] * (flips ? -1 : 1);
        for (std::size_t photo = 0; photo < groups.size(); ++photo) {
            if (groups[photo] != joining) continue;
            groups[photo] = groups[pair.first];
            sides[photo] *= change;
        }
    }
    std::vector<int> majorities(groups.size()), found;
    for (std::size_t photo = 0; photo < groups.size(); ++photo) majorities[groups[photo]] += sides[photo];
    for (int photo = 0; photo < int(groups.size()); ++photo)
        if (sides[photo] != (majorities[groups[photo]] < 0 ? -1 : 1)) found.push_back(photo);
    return found;
}

}  // namespace maquette
