#include "core/matching/pair_planner.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/launch.h"
#include "core/base/partition.h"
#include "core/proximity/shape_tree.h"

namespace maquette {
namespace {

// Numbers of partners for each photo.
constexpr int kFromScreen = 6, kInFileOrder = 2, kNearby = 6, kThroughNeighbours = 4, kBridges = 6;
constexpr std::size_t kRemembered = 128;

/// A photo with this many strong links gains little from more.
constexpr int kEnoughLinks = 20;
/// A partner with this many matches in the screen shares much of a photo's view.
constexpr int kAmpleScreenMatches = 100;
constexpr int kFewLinks = 3;
constexpr std::size_t kStrongLink = 50;
/// Two photos that see this many of the same keypoints in others are likely to match.
constexpr int kMinSharedKeypoints = 12;

struct Sharing {
    int photo = 0, other = 0, keypoints = 0;
};

/// For each two neighbours of `centre`, how many of its keypoints both have matched.
std::vector<Sharing> sharingThrough(int centre, const std::vector<const PhotoPair*>& links) {
    constexpr int kBits = 64;
    const auto keypointOf = [centre](const PhotoPair* link, Match match) {
        return link->first == centre ? match.first : match.second;
    };
    int words = 0;
    for (const PhotoPair* link : links)
        for (const Match match : link->inliers) words = maxOf(words, keypointOf(link, match) / kBits + 1);
    std::vector<std::uint64_t> matched(links.size() * words);
    for (std::size_t link = 0; link < links.size(); ++link)
        for (const Match match : links[link]->inliers) {
            const int keypoint = keypointOf(links[link], match);
            matched[link * words + keypoint / kBits] |= std::uint64_t{1} << keypoint % kBits;
        }
    const auto inBoth = [&](std::size_t first, std::size_t second) {
        int count = 0;
        vectorised([&] {
            for (int i = 0; i < words; ++i)
                count += std::popcount(matched[first * words + i] & matched[second * words + i]);
        });
        return count;
    };
    const auto neighbour = [&](std::size_t link) {
        return links[link]->first + links[link]->second - centre;
    };
    std::vector<Sharing> sharing;
    for (std::size_t i = 0; i < links.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (const int count = inBoth(i, j); count > 0)
                sharing.push_back({neighbour(i), neighbour(j), count});
    return sharing;
}

std::vector<int> strongLinkCounts(int photoCount, const std::vector<PhotoPair>& linked) {
    std::vector<int> counts(photoCount);
    for (const PhotoPair& pair : linked) {
        if (pair.inliers.size() < kStrongLink) continue;
        ++counts[pair.first];
        ++counts[pair.second];
    }
    return counts;
}

/// For each photo, one that stands for all those that strong links join it to.
std::vector<int> groupsOf(int photoCount, const std::vector<PhotoPair>& linked) {
    Partition sets(photoCount);
    for (const PhotoPair& pair : linked)
        if (pair.inliers.size() >= kStrongLink) sets.join(pair.first, pair.second);
    std::vector<int> groups(photoCount);
    for (int photo = 0; photo < photoCount; ++photo) groups[photo] = sets.rootOf(photo);
    return groups;
}

/// Collects the places that are nearest to one of them; see `ShapeView::visit`.
struct NearbySearch {
    const proximity::ShapeView& places;
    int own = 0;
    float squaredReach = HUGE_VALF;
    std::vector<std::pair<float, int>> nearest;

    void operator()(int item) {
        const std::pair found(squaredNorm(places.corners[item] - places.corners[own]),
                              int(places.given[item]));
        if (item == own || found.first > squaredReach) return;
        nearest.insert(std::ranges::lower_bound(nearest, found), found);
        if (nearest.size() < kNearby) return;
        nearest.resize(kNearby);
        // Strictly nearer, or a receiver that is stuck would make every photo visit all the others.
        squaredReach = std::nextafter(nearest.back().first, -HUGE_VALF);
    }
};

/// For each photo that has a position, those nearest to it.
std::vector<std::vector<int>> nearbyPhotos(const std::vector<std::optional<Vec3d>>& positions) {
    std::vector<int> located;
    std::vector<Vec3f> offsets;
    for (int photo = 0; photo < int(positions.size()); ++photo) {
        if (!positions[photo]) continue;
        located.push_back(photo);
        offsets.push_back((*positions[photo] - *positions[located.front()]).as<float>());
    }
    std::vector<std::vector<int>> nearby(positions.size());
    if (located.empty()) return nearby;
    const std::unique_ptr<Backend> host = makeCpuBackend();
    const proximity::ShapeTree tree(*host, Buffer<Vec3f>(*host, offsets), {});
    const proximity::ShapeView places = tree.view();
    for (int item = 0; item < int(located.size()); ++item) {
        NearbySearch search{places, item};
        places.visit(places.corners[item], search);
        for (const auto& [distance, place] : search.nearest)
            nearby[located[places.given[item]]].push_back(located[place]);
    }
    return nearby;
}

}  // namespace

PairPlanner::PairPlanner(std::vector<std::optional<Vec3d>> positions)
    : positions_(std::move(positions)), screened_(positions_.size()) {}

void PairPlanner::keepBest(std::vector<Partner>& partners, std::size_t count) {
    std::sort(partners.begin(), partners.end(), [](const Partner& a, const Partner& b) {
        return a.score != b.score ? a.score > b.score : a.photo < b.photo;
    });
    partners.resize(std::min(count, partners.size()));
}

void PairPlanner::addScreened(Vec2i pair, int matchCount) {
    if (matchCount == 0) return;
    for (int side = 0; side < 2; ++side) {
        std::vector<Partner>& partners = screened_[pair[side]];
        partners.push_back({double(matchCount), pair[1 - side]});
        if (partners.size() == 2 * kRemembered) keepBest(partners, kRemembered);
    }
}

bool PairPlanner::propose(int photo, int other) {
    const int first = std::min(photo, other), second = std::max(photo, other);
    if (!proposed_.emplace(first, second).second) return false;
    round_.push_back({first, second});
    return true;
}

void PairPlanner::proposeBestUntried(int photo, std::vector<Partner> partners, int count) {
    keepBest(partners, partners.size());
    for (const Partner& partner : partners)
        if (count > 0 && propose(photo, partner.photo)) --count;
}

// The best partners in a dense capture are so close that they show no depth.
void PairPlanner::proposeDistant(int photo) {
    const std::vector<Partner>& partners = screened_[photo];
    const auto ample = std::count_if(partners.begin(), partners.end(), [](const Partner& partner) {
        return partner.score >= kAmpleScreenMatches;
    });
    if (ample > kEnoughLinks) propose(photo, partners[ample - 1].photo);
}

std::vector<Vec2i> PairPlanner::firstRound() {
    const std::vector<std::vector<int>> nearby = nearbyPhotos(positions_);
    for (int photo = 0; photo < photoCount(); ++photo) {
        keepBest(screened_[photo], kRemembered);
        for (int i = 0; i < std::min(kFromScreen, int(screened_[photo].size())); ++i)
            propose(photo, screened_[photo][i].photo);
        for (int other = std::max(0, photo - kInFileOrder); other < photo; ++other) propose(photo, other);
        for (const int other : nearby[photo]) propose(photo, other);
        proposeDistant(photo);
    }
    return takeRound();
}

void PairPlanner::proposeThroughNeighbours(const std::vector<PhotoPair>& linked) {
    std::vector<std::vector<const PhotoPair*>> links(photoCount());
    for (const PhotoPair& pair : linked) {
        links[pair.first].push_back(&pair);
        links[pair.second].push_back(&pair);
    }
    const std::vector<int> strongLinks = strongLinkCounts(photoCount(), linked);
    const auto wantsLinks = [&](const PhotoPair* pair) {
        return minOf(strongLinks[pair->first], strongLinks[pair->second]) < kEnoughLinks;
    };
    std::vector<std::vector<Sharing>> sharing(photoCount());
    parallelFor(links.size(), [&](std::size_t photo) {
        if (std::any_of(links[photo].begin(), links[photo].end(), wantsLinks))
            sharing[photo] = sharingThrough(int(photo), links[photo]);
    });
    std::vector<std::vector<Partner>> shares(photoCount());
    for (const std::vector<Sharing>& throughOne : sharing) {
        for (const auto& [photo, other, keypoints] : throughOne) {
            shares[photo].push_back({double(keypoints), other});
            shares[other].push_back({double(keypoints), photo});
        }
    }
    std::vector<double> totals(photoCount());
    for (int photo = 0; photo < photoCount(); ++photo) {
        if (strongLinks[photo] >= kEnoughLinks) continue;
        for (const Partner& share : shares[photo]) totals[share.photo] += share.score;
        std::vector<Partner> partners;
        for (const Partner& share : shares[photo])
            if (const double total = std::exchange(totals[share.photo], 0); total >= kMinSharedKeypoints)
                partners.push_back({total, share.photo});
        proposeBestUntried(photo, std::move(partners), kThroughNeighbours);
    }
}

void PairPlanner::proposeBridges(const std::vector<PhotoPair>& linked) {
    const std::vector<int> groups = groupsOf(photoCount(), linked);
    const std::vector<int> strongLinks = strongLinkCounts(photoCount(), linked);
    std::vector<int> sizes(photoCount());
    for (const int group : groups) ++sizes[group];
    const int largest = int(std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
    for (int photo = 0; photo < photoCount(); ++photo) {
        std::vector<Partner> partners = screened_[photo];
        if (strongLinks[photo] < kFewLinks) {
            proposeBestUntried(photo, std::move(partners), kBridges);
        } else if (groups[photo] != largest) {
            std::erase_if(partners,
                          [&](const Partner& other) { return groups[other.photo] == groups[photo]; });
            proposeBestUntried(photo, std::move(partners), 1);
        }
    }
}

std::vector<Vec2i> PairPlanner::nextRound(const std::vector<PhotoPair>& linked) {
    proposeThroughNeighbours(linked);
    proposeBridges(linked);
    return takeRound();
}

std::vector<Vec2i> PairPlanner::takeRound() {
    return std::exchange(round_, {});
}

}  // namespace maquette
