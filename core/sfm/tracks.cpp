#include "core/sfm/tracks.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "core/base/parallel.h"

namespace maquette::sfm {
namespace {

/// A detector gives a spot one keypoint for each of its directions. Maps each to the first at its spot.
std::vector<int> firstAtSameSpot(const std::vector<Keypoint>& keypoints) {
    std::vector<std::pair<std::uint64_t, int>> spots(keypoints.size());
    for (std::size_t i = 0; i < spots.size(); ++i)
        spots[i] = {std::bit_cast<std::uint64_t>(keypoints[i].position), int(i)};
    std::sort(spots.begin(), spots.end());
    std::vector<int> first(spots.size());
    for (std::size_t i = 0; i < spots.size(); ++i) {
        const bool repeats = i > 0 && spots[i].first == spots[i - 1].first;
        first[spots[i].second] = repeats ? first[spots[i - 1].second] : spots[i].second;
    }
    return first;
}

/// Disjoint sets of keypoints, numbered through all photos.
class KeypointSets {
public:
    explicit KeypointSets(const SfmInput& input)
        : visits_(input.photos.size(), -1), rosterWords_(ceilDiv(int(input.photos.size()), 64)) {
        for (int photo = 0; photo < int(input.photos.size()); ++photo) {
            firstOfPhoto_.push_back(int(nodes_.size()));
            const int end = firstOfPhoto_.back() + int(input.photos[photo].keypoints.size());
            for (int node = firstOfPhoto_.back(); node < end; ++node) nodes_.push_back({node, 1, photo});
        }
        roots_.resize(nodes_.size());
        std::iota(roots_.begin(), roots_.end(), 0);
    }

    [[nodiscard]] int nodeCount() const { return int(nodes_.size()); }
    [[nodiscard]] int nodeOf(int photo, int keypoint) const { return firstOfPhoto_[photo] + keypoint; }
    [[nodiscard]] int rootOf(int node) const { return roots_[node]; }
    [[nodiscard]] int sizeOf(int root) const { return nodes_[root].size; }

    void join(int first, int second) {
        int large = roots_[first], small = roots_[second];
        if (large == small) return;
        if (sizeOf(large) < sizeOf(small)) std::swap(large, small);
        if (shareAPhoto(large, small)) return;
        forMembers(small, [&](int node) { roots_[node] = large; });
        if (nodes_[large].roster >= 0) enrol(small, rosterOf(large));
        std::swap(nodes_[large].next, nodes_[small].next);
        nodes_[large].size += nodes_[small].size;
        if (nodes_[large].roster >= 0 || sizeOf(large) < maxOf(kLeastWithRoster, rosterWords_ / 2)) return;
        nodes_[large].roster = int(rosters_.size() / rosterWords_);
        rosters_.resize(rosters_.size() + rosterWords_);
        enrol(large, rosterOf(large));
    }

private:
    /// A large set keeps a roster, with a bit for each photo, so that it need not be walked.
    static constexpr int kLeastWithRoster = 4;

    struct Node {
        int next;  ///< The members of a set form a ring.
        int size;
        int photo;
        int roster = -1;
    };

    template <class Visit>
    void forMembers(int root, const Visit& visit) const {
        for (int i = 0, node = root; i < sizeOf(root); ++i, node = nodes_[node].next) visit(node);
    }

    std::uint64_t* rosterOf(int root) { return &rosters_[std::size_t(nodes_[root].roster) * rosterWords_]; }
    [[nodiscard]] std::uint64_t bitOf(int node) const {
        return std::uint64_t{1} << (nodes_[node].photo % 64);
    }

    void enrol(int root, std::uint64_t* roster) const {
        forMembers(root, [&](int node) { roster[nodes_[node].photo / 64] |= bitOf(node); });
    }

    bool shareAPhoto(int large, int small) {
        std::uint64_t shared = 0;
        if (nodes_[small].roster >= 0) {
            for (int word = 0; word < rosterWords_; ++word)
                shared |= rosterOf(large)[word] & rosterOf(small)[word];
        } else if (nodes_[large].roster >= 0) {
            forMembers(small,
                       [&](int node) { shared |= rosterOf(large)[nodes_[node].photo / 64] & bitOf(node); });
        } else {
            ++visit_;
            forMembers(large, [&](int node) { visits_[nodes_[node].photo] = visit_; });
            forMembers(small, [&](int node) { shared |= visits_[nodes_[node].photo] == visit_ ? 1 : 0; });
        }
        return shared != 0;
    }

    std::vector<Node> nodes_;
    std::vector<int> roots_, firstOfPhoto_, visits_;
    int visit_ = 0;
    std::vector<std::uint64_t> rosters_;
    int rosterWords_;
};

Tracks tracksOf(const KeypointSets& sets, const SfmInput& input) {
    Tracks tracks;
    std::vector<int> nextSlot(sets.nodeCount(), -1);
    for (int node = 0; node < sets.nodeCount(); ++node) {
        const int root = sets.rootOf(node);
        if (nextSlot[root] >= 0 || sets.sizeOf(root) < 2) continue;
        nextSlot[root] = tracks.starts.back();
        tracks.starts.push_back(tracks.starts.back() + sets.sizeOf(root));
    }
    tracks.sightings.resize(tracks.starts.back());
    for (int photo = 0; photo < int(input.photos.size()); ++photo) {
        const std::vector<Keypoint>& keypoints = input.photos[photo].keypoints;
        for (int i = 0; i < int(keypoints.size()); ++i) {
            int& slot = nextSlot[sets.rootOf(sets.nodeOf(photo, i))];
            if (slot >= 0) tracks.sightings[slot++] = {photo, i, keypoints[i].position, keypoints[i].scale};
        }
    }
    // A hand is about as exact as the detector is on a blob of this size.
    constexpr float kScaleOfAMark = 15;
    for (const std::vector<Mark>& tie : input.ties) {
        for (const Mark& mark : tie) tracks.sightings.push_back({mark.photo, -1, mark.pixel, kScaleOfAMark});
        tracks.starts.push_back(int(tracks.sightings.size()));
    }
    tracks.index(int(input.photos.size()));
    return tracks;
}

}  // namespace

void Tracks::index(int photoCount) {
    trackOf.resize(sightings.size());
    ofPhoto.assign(photoCount, {});
    for (int track = 0; track < count(); ++track) {
        for (int i = starts[track]; i < starts[track + 1]; ++i) {
            trackOf[i] = track;
            ofPhoto[sightings[i].photo].push_back(i);
        }
    }
}

Tracks buildTracks(const SfmInput& input, const MatchFilter& filter) {
    KeypointSets sets(input);
    std::vector<std::vector<int>> spots(input.photos.size());
    parallelFor(spots.size(), [&](std::size_t i) { spots[i] = firstAtSameSpot(input.photos[i].keypoints); });

    std::vector<std::vector<Match>> links(input.pairs.size());
    parallelFor(links.size(), [&](std::size_t i) {
        const PhotoPair& pair = input.pairs[i];
        links[i] = filter ? filter(pair) : pair.inliers;
        for (Match& link : links[i]) {
            link = {sets.nodeOf(pair.first, spots[pair.first][link.first]),
                    sets.nodeOf(pair.second, spots[pair.second][link.second])};
        }
    });
    std::stable_sort(links.begin(), links.end(),
                     [](const auto& a, const auto& b) { return a.size() > b.size(); });
    for (const std::vector<Match>& ofPair : links)
        for (const Match& link : ofPair) sets.join(link.first, link.second);
    return tracksOf(sets, input);
}

}  // namespace maquette::sfm
