#include "core/sfm/tracks.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

namespace maquette::sfm {
namespace {

/// For each of `count` items, the first with the same `keyOf(index)`, which has up to 64 bits.
template <class KeyOf>
std::vector<int> firstWithSameKey(int count, const KeyOf& keyOf) {
    const std::size_t mask = std::bit_ceil(2 * std::size_t(count) + 1) - 1;
    std::vector<int> table(mask + 1, -1), first(count);
    for (int i = 0; i < count; ++i) {
        const std::uint64_t key = keyOf(i);
        std::size_t slot = scramble(std::uint32_t(key) + scramble(std::uint32_t(key >> 32))) & mask;
        while (table[slot] >= 0 && keyOf(table[slot]) != key) slot = (slot + 1) & mask;
        if (table[slot] < 0) table[slot] = i;
        first[i] = table[slot];
    }
    return first;
}

/// A detector gives a spot one keypoint for each of its directions. Maps each to the first at its spot.
std::vector<int> firstAtSameSpot(const std::vector<Keypoint>& keypoints) {
    return firstWithSameKey(int(keypoints.size()),
                            [&](int i) { return std::bit_cast<std::uint64_t>(keypoints[i].position); });
}

/// Disjoint sets of keypoints, none of which holds two of one photo.
class KeypointSets {
public:
    explicit KeypointSets(int photoCount) : visits_(photoCount, -1), rosterWords_(ceilDiv(photoCount, 64)) {}

    /// Returns the new keypoint's number.
    int add(int photo) {
        const int node = int(nodes_.size());
        nodes_.push_back({node, 1, photo});
        roots_.push_back(node);
        return node;
    }

    [[nodiscard]] int rootOf(int node) const { return roots_[node]; }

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

    [[nodiscard]] int sizeOf(int root) const { return nodes_[root].size; }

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
    std::vector<int> roots_, visits_;
    int visit_ = 0;
    std::vector<std::uint64_t> rosters_;
    int rosterWords_;
};

/// Chains keypoints, which it numbers through all photos. The order of the matches matters only within a
/// tangle: a connected group that has two keypoints of one photo. So all threads first join whatever is
/// matched, and then each takes some of the tangles and chains them anew, in order.
class Chains {
public:
    Chains(const SfmInput& input, const MatchFilter& filter)
        : input_(input), spots_(input.photos.size()), filtered_(filter ? input.pairs.size() : 0) {
        for (const SfmPhoto& photo : input.photos)
            firstOfPhoto_.push_back(firstOfPhoto_.back() + int(photo.keypoints.size()));
        roots_.resize(firstOfPhoto_.back());
        parallelFor(spots_.size(), [&](std::size_t photo) {
            spots_[photo] = firstAtSameSpot(input.photos[photo].keypoints);
            std::iota(roots_.begin() + firstOfPhoto_[photo], roots_.begin() + firstOfPhoto_[photo + 1],
                      firstOfPhoto_[photo]);
        });
        const DisjointSets sets{{roots_.data(), roots_.size()}};
        parallelFor(input.pairs.size(), [&](std::size_t pair) {
            if (filter) filtered_[pair] = filter(input.pairs[pair]);
            forLinks(pair, [&](int first, int second) { sets.join(first, second); });
        });
        forNodes([&](int, int node) { fetchMin(roots_[node], sets.rootOf(node)); });
        untangle(findTangles());
    }

    /// In the order of their first keypoints. `trackOf` and `ofPhoto` are left empty.
    [[nodiscard]] Tracks tracks() const {
        std::vector<int> slots(roots_.size());
        forNodes([&](int, int node) {
            if (roots_[node] != node) fetchAdd(slots[roots_[node]], 1);
        });
        Tracks tracks;
        for (int& slot : slots) {
            const int others = std::exchange(slot, slot > 0 ? tracks.starts.back() : -1);
            if (others > 0) tracks.starts.push_back(slot + others + 1);
        }
        tracks.sightings.resize(tracks.starts.back());
        forNodes([&](int photo, int node) {
            int& slot = slots[roots_[node]];
            if (std::atomic_ref(slot).load(std::memory_order_relaxed) < 0) return;
            const int number = node - firstOfPhoto_[photo];
            const Keypoint& keypoint = input_.photos[photo].keypoints[number];
            tracks.sightings[fetchAdd(slot, 1)] = {photo, number, keypoint.position, keypoint.scale};
        });
        parallelRanges(tracks.count(), kTracksInATask, [&](std::size_t begin, std::size_t end) {
            for (std::size_t track = begin; track < end; ++track)
                std::ranges::sort(tracks.sightings.begin() + tracks.starts[track],
                                  tracks.sightings.begin() + tracks.starts[track + 1], {}, &Sighting::photo);
        });
        return tracks;
    }

private:
    [[nodiscard]] const std::vector<Match>& matchesOf(std::size_t pair) const {
        return filtered_.empty() ? input_.pairs[pair].inliers : filtered_[pair];
    }

    template <class Visit>
    void forLinks(std::size_t pair, const Visit& visit) const {
        const int first = input_.pairs[pair].first, second = input_.pairs[pair].second;
        for (const Match match : matchesOf(pair))
            visit(firstOfPhoto_[first] + spots_[first][match.first],
                  firstOfPhoto_[second] + spots_[second][match.second]);
    }

    /// On all threads.
    template <class Visit>
    void forNodes(const Visit& visit) const {
        parallelFor(spots_.size(), [&](std::size_t photo) {
            for (int node = firstOfPhoto_[photo]; node < firstOfPhoto_[photo + 1]; ++node)
                visit(int(photo), node);
        });
    }

    /// Not 0 at their roots.
    [[nodiscard]] std::vector<std::uint8_t> findTangles() const {
        std::vector<std::uint8_t> isTangle(roots_.size());
        parallelFor(spots_.size(), [&](std::size_t photo) {
            const int* const roots = roots_.data() + firstOfPhoto_[photo];
            const std::vector<int> first =
                firstWithSameKey(int(spots_[photo].size()), [&](int i) { return std::uint64_t(roots[i]); });
            for (int i = 0; i < int(first.size()); ++i)
                if (first[i] != i) fetchOr(isTangle[roots[i]], 1);
        });
        return isTangle;
    }

    void untangle(const std::vector<std::uint8_t>& isTangle) {
        struct Share {
            KeypointSets sets;
            std::vector<int> nodes;
        };
        struct Link {
            int share, first, second;
        };
        std::vector<Share> shares(threadCount(), {KeypointSets(int(spots_.size()))});
        const auto shareOf = [&](int node) { return int(unsigned(roots_[node]) % unsigned(shares.size())); };
        std::vector<int> numbers(roots_.size(), -1);
        for (int photo = 0; photo < int(spots_.size()); ++photo) {
            for (int node = firstOfPhoto_[photo]; node < firstOfPhoto_[photo + 1]; ++node) {
                if (isTangle[roots_[node]] == 0) continue;
                Share& share = shares[shareOf(node)];
                numbers[node] = share.sets.add(photo);
                share.nodes.push_back(node);
            }
        }
        std::vector<int> order(input_.pairs.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](int pair) { return matchesOf(pair).size(); });
        std::vector<std::vector<Link>> links(order.size());
        parallelFor(order.size(), [&](std::size_t rank) {
            forLinks(order[rank], [&](int first, int second) {
                if (numbers[first] >= 0)
                    links[rank].push_back({shareOf(first), numbers[first], numbers[second]});
            });
        });
        parallelFor(shares.size(), [&](std::size_t index) {
            auto& [sets, nodes] = shares[index];
            for (const std::vector<Link>& ofPair : links)
                for (const Link& link : ofPair)
                    if (link.share == int(index)) sets.join(link.first, link.second);
            std::vector<int> firsts(nodes.size(), -1);
            for (int number = 0; number < int(nodes.size()); ++number) {
                int& first = firsts[sets.rootOf(number)];
                if (first < 0) first = nodes[number];
                roots_[nodes[number]] = first;
            }
        });
    }

    const SfmInput& input_;
    std::vector<std::vector<int>> spots_;
    std::vector<std::vector<Match>> filtered_;
    std::vector<int> firstOfPhoto_{0};
    std::vector<int> roots_;  ///< For each keypoint, the first of its chain.
};

}  // namespace

void Tracks::index(int photoCount) {
    // Each part of the tracks counts its sightings in every photo, and then lists them after the earlier
    // parts'.
    const std::size_t grain = ceilDiv(count(), threadCount()) + kTracksInATask;
    std::vector<std::vector<int>> places(ceilDiv(std::size_t(count()), grain), std::vector<int>(photoCount));
    parallelRanges(count(), grain, [&](std::size_t begin, std::size_t end) {
        for (int i = starts[begin]; i < starts[end]; ++i) ++places[begin / grain][sightings[i].photo];
    });
    ofPhoto.resize(photoCount);
    parallelFor(photoCount, [&](std::size_t photo) {
        int total = 0;
        for (std::vector<int>& ofPart : places) total += std::exchange(ofPart[photo], total);
        ofPhoto[photo].resize(total);
    });
    trackOf.resize(sightings.size());
    parallelRanges(count(), grain, [&](std::size_t begin, std::size_t end) {
        for (int track = int(begin); track < int(end); ++track) {
            for (int i = starts[track]; i < starts[track + 1]; ++i) {
                trackOf[i] = track;
                ofPhoto[sightings[i].photo][places[begin / grain][sightings[i].photo]++] = i;
            }
        }
    });
}

std::vector<int> Tracks::seenBy(const std::vector<int>& photos, std::span<const std::uint8_t> counts) const {
    constexpr int kBits = 64;
    std::vector<std::uint64_t> marks(ceilDiv(count(), kBits));
    // Neighbours see the same tracks, and would only fight over the same words.
    constexpr std::size_t kPhotosInATask = 8;
    parallelRanges(photos.size(), kPhotosInATask, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            for (const int sighting : ofPhoto[photos[i]]) {
                if (!counts.empty() && counts[sighting] == 0) continue;
                const std::atomic_ref word(marks[trackOf[sighting] / kBits]);
                const std::uint64_t bit = std::uint64_t{1} << trackOf[sighting] % kBits;
                if ((word.load(std::memory_order_relaxed) & bit) == 0)
                    word.fetch_or(bit, std::memory_order_relaxed);
            }
        }
    });
    std::vector<int> seen;
    for (int word = 0; word < int(marks.size()); ++word)
        for (std::uint64_t left = marks[word]; left != 0; left &= left - 1)
            seen.push_back(word * kBits + std::countr_zero(left));
    return seen;
}

Tracks buildTracks(const SfmInput& input, const MatchFilter& filter) {
    Tracks tracks = Chains(input, filter).tracks();
    // A hand is about as exact as the detector is on a blob of this size.
    constexpr float kScaleOfAMark = 15;
    for (const std::vector<Mark>& tie : input.ties) {
        for (const Mark& mark : tie) tracks.sightings.push_back({mark.photo, -1, mark.pixel, kScaleOfAMark});
        tracks.starts.push_back(int(tracks.sightings.size()));
    }
    tracks.index(int(input.photos.size()));
    return tracks;
}

}  // namespace maquette::sfm
