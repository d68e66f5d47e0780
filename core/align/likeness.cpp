#include "core/align/likeness.h"

#include <algorithm>
#include <map>
#include <span>

#include "core/base/parallel.h"

namespace maquette::align {
namespace {

/// A landmark is compared with at most this many others in each tree. A split may part it from its twin, but
/// seldom does so in every tree.
constexpr std::size_t kLeafShapes = 128, kTrees = 2;

struct Shape {
    Descriptor descriptor;
    int scan = 0;
};

struct Entry {
    int key = 0, shape = 0;

    bool operator<(const Entry& other) const {
        return key != other.key ? key < other.key : shape < other.shape;
    }
};

/// One random tree over the landmarks of all scans, in which similar ones share a leaf.
struct ShapeTree {
    const std::vector<Shape>& shapes;
    const std::vector<int>& groups;
    Random random;
    std::vector<ScanPair> votes;

    [[nodiscard]] int distance(const Entry& a, const Entry& b) const {
        return distanceBetween(shapes[a.shape].descriptor, shapes[b.shape].descriptor);
    }

    /// Halves the entries by which of two of them they are nearer to.
    void split(std::span<Entry> entries) {
        if (entries.size() <= kLeafShapes) return vote(entries);
        const Entry one = entries[random.below(int(entries.size()))],
                    other = entries[random.below(int(entries.size()))];
        for (Entry& entry : entries) entry.key = distance(entry, one) - distance(entry, other);
        const std::size_t half = entries.size() / 2;
        std::nth_element(entries.begin(), entries.begin() + std::ptrdiff_t(half), entries.end());
        split(entries.first(half));
        split(entries.subspan(half));
    }

    /// Two landmarks vote for their scans if each is the other's nearest outside its own group.
    void vote(std::span<const Entry> leaf) {
        std::vector<Entry> nearest(leaf.size(), {1 << 30, -1});
        const auto scanOf = [&](int i) { return shapes[leaf[i].shape].scan; };
        for (int i = 0; i < std::ssize(leaf); ++i) {
            for (int k = 0; k < i; ++k) {
                if (groups[scanOf(i)] == groups[scanOf(k)]) continue;
                const int apart = distance(leaf[i], leaf[k]);
                if (apart < nearest[i].key) nearest[i] = {apart, k};
                if (apart < nearest[k].key) nearest[k] = {apart, i};
            }
        }
        for (int i = 0; i < std::ssize(leaf); ++i)
            if (const int k = nearest[i].shape; k > i && nearest[k].shape == i)
                votes.push_back(pairOf(scanOf(i), scanOf(k)));
    }
};

}  // namespace

std::vector<ScanPair> lookalikes(const ScanSet& set, const std::vector<int>& groups, int seed) {
    std::vector<Shape> shapes;
    for (int scan = 0; scan < std::ssize(set.scans); ++scan)
        if (set.scans[scan].usable())
            for (const Descriptor& descriptor : set.scans[scan].landmarks.descriptors.download())
                shapes.push_back({descriptor, scan});
    std::vector<std::vector<ScanPair>> votes(kTrees);
    parallelFor(kTrees, [&](std::size_t index) {
        std::vector<Entry> entries(shapes.size());
        for (int i = 0; i < std::ssize(entries); ++i) entries[i].shape = i;
        ShapeTree tree{shapes, groups, Random(seed, index)};
        tree.split(entries);
        votes[index] = std::move(tree.votes);
    });
    std::map<ScanPair, int> counts;
    for (const std::vector<ScanPair>& some : votes)
        for (const ScanPair& pair : some) ++counts[pair];
    std::vector<ScanPair> pairs;
    for (const auto& [pair, count] : counts) pairs.push_back(pair);
    std::ranges::stable_sort(pairs, std::greater(), [&](const ScanPair& pair) { return counts.at(pair); });
    return pairs;
}

}  // namespace maquette::align
