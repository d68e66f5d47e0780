#include "core/matching/pair_planner.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/partition.h"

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
    std::vector<std::vector<int>> linksOfKeypoint;
    for (std::size_t link = 0; link < links.size(); ++link) {
        for (const Match& match : links[link]->inliers) {
            const std::size_t keypoint = links[link]->first == centre ? match.first : match.second;
            if (keypoint >= linksOfKeypoint.size()) linksOfKeypoint.resize(keypoint + 1);
            linksOfKeypoint[keypoint].push_back(int(link));
        }
    }
    std::vector<int> counts(square(links.size()));
    for (const std::vector<int>& seenBy : linksOfKeypoint)
        for (std::size_t i = 0; i < seenBy.size(); ++i)
            for (std::size_t j = 0; j < i; ++j) ++counts[seenBy[i] * links.size() + seenBy[j]];
    const auto neighbour = [&](std::size_t link) {
        return links[link]->first + links[link]->second - centre;
    };
    std::vector<Sharing> sharing;
    for (std::size_t i = 0; i < links.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (const int count = counts[i * links.size() + j]; count > 0)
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

void PairPlanner::proposeNearby(int photo) {
    if (!positions_[photo]) return;
    std::vector<Partner> partners;
    for (int other = 0; other < photoCount(); ++other)
        if (other != photo && positions_[other])
            partners.push_back({-squaredNorm(*positions_[other] - *positions_[photo]), other});
    keepBest(partners, kNearby);
    for (const Partner& partner : partners) propose(photo, partner.photo);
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
    for (int photo = 0; photo < photoCount(); ++photo) {
        keepBest(screened_[photo], kRemembered);
        for (int i = 0; i < std::min(kFromScreen, int(screened_[photo].size())); ++i)
            propose(photo, screened_[photo][i].photo);
        for (int other = std::max(0, photo - kInFileOrder); other < photo; ++other) propose(photo, other);
        proposeNearby(photo);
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
