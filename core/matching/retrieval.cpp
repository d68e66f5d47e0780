#include "core/matching/retrieval.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/base/random.h"

namespace maquette {
namespace {

constexpr int kFeaturesPerPhoto = 1024;
/// The vocabulary grows with the capture, so that a word has about this many features.
constexpr int kFeaturesPerWord = 128;
constexpr int kMostWords = 1 << 16;
/// A word of repeated texture has far more features; each is compared with an even sample of this many.
constexpr std::size_t kMostComparisons = 1024;
/// A feature votes for the photos of this many of its nearest neighbours.
constexpr std::size_t kVotesPerFeature = 12;

/// The most important descriptors of all photos, numbered through them.
struct Descriptors {
    int length = 0;  ///< Of one, in 32-bit words.
    std::vector<std::uint32_t> values;
    std::vector<int> photoOf;
    std::vector<int> starts{0};  ///< Of each photo, and the end.

    explicit Descriptors(const std::vector<PreparedPhoto>& photos) {
        for (const PreparedPhoto& photo : photos) {
            const int taken = minOf(photo.points.count(), kFeaturesPerPhoto);
            if (taken > 0) length = photo.features->descriptorBits / 32;
            const auto own = photo.features->descriptors.download(0, std::size_t(taken) * length);
            values.insert(values.end(), own.begin(), own.end());
            photoOf.insert(photoOf.end(), taken, int(starts.size()) - 1);
            starts.push_back(count());
        }
    }

    [[nodiscard]] int count() const { return int(photoOf.size()); }
    [[nodiscard]] const std::uint32_t* at(int feature) const {
        return &values[std::size_t(feature) * length];
    }
};

/// Each feature's visual word: the nearest of a random sample of the capture's own descriptors.
std::vector<int> findWords(Backend& backend, const std::vector<PreparedPhoto>& photos, const Descriptors& all,
                           HammingPath path) {
    const int wordCount = clampTo(all.count() / kFeaturesPerWord, 1, kMostWords);
    std::vector<std::uint32_t> sample;
    Random random(1);
    for (int word = 0; word < wordCount; ++word) {
        const std::uint32_t* chosen = all.at(random.below(all.count()));
        sample.insert(sample.end(), chosen, chosen + all.length);
    }
    const Buffer<std::uint32_t> vocabulary(backend, sample);
    Buffer<BestTwo> nearest(backend, all.count());
    for (std::size_t first = 0; first < photos.size(); first += FindNearest::kMaxSearches) {
        std::vector<Search> searches;
        for (std::size_t i = first; i < photos.size() && i - first < FindNearest::kMaxSearches; ++i)
            searches.push_back({photos[i].features->descriptors.span().data, nullptr, vocabulary.span().data,
                                nearest.span().data + all.starts[i], all.starts[i + 1] - all.starts[i],
                                wordCount});
        const Buffer<Search> batch(backend, searches);
        runTuned(backend, FindNearest{batch, 32 * all.length, kFeaturesPerPhoto, path});
    }
    std::vector<int> words;
    for (const BestTwo& found : nearest.download()) words.push_back(found.best.index);
    return words;
}

/// Among `members`, the nearest features of other photos, nearest first. Their `index` is the photo.
void findNeighbours(const Descriptors& all, int feature, const std::vector<int>& members,
                    std::vector<Neighbour>& neighbours) {
    neighbours.clear();
    for (std::size_t i = 0; i < members.size(); i += ceilDiv(members.size(), kMostComparisons)) {
        const int other = members[i], photo = all.photoOf[other];
        if (photo == all.photoOf[feature]) continue;
        const int distance = hammingDistance(all.at(feature), all.at(other), all.length);
        // A photo counts once, however often it shows the same pattern.
        if (!neighbours.empty() && neighbours.back().index == photo)
            neighbours.back().distance = minOf(neighbours.back().distance, distance);
        else
            neighbours.push_back({photo, distance});
    }
    const auto kept = std::ptrdiff_t(minOf(neighbours.size(), kVotesPerFeature + 1));
    std::partial_sort(neighbours.begin(), neighbours.begin() + kept, neighbours.end(),
                      [](Neighbour a, Neighbour b) { return a.nearerThan(b); });
    neighbours.resize(kept);
}

std::vector<int> mostVoted(const std::vector<std::int64_t>& votes, int count) {
    std::vector<int> photos;
    for (int photo = 0; photo < int(votes.size()); ++photo)
        if (votes[photo] > 0) photos.push_back(photo);
    std::stable_sort(photos.begin(), photos.end(), [&](int a, int b) { return votes[a] > votes[b]; });
    photos.resize(minOf(photos.size(), std::size_t(count)));
    return photos;
}

}  // namespace

std::vector<std::vector<int>> retrieveSimilarPhotos(Backend& backend,
                                                    const std::vector<PreparedPhoto>& photos, int count,
                                                    HammingPath path) {
    std::vector<std::vector<int>> similar(photos.size());
    const Descriptors all(photos);
    if (all.count() == 0) return similar;
    const std::vector<int> words = findWords(backend, photos, all, path);
    std::vector<std::vector<int>> members(kMostWords);
    for (int feature = 0; feature < all.count(); ++feature) members[words[feature]].push_back(feature);

    parallelFor(photos.size(), [&](std::size_t photo) {
        std::vector<std::int64_t> votes(photos.size());
        std::vector<Neighbour> neighbours;
        for (int feature = all.starts[photo]; feature < all.starts[photo + 1]; ++feature) {
            vectorised([&] { findNeighbours(all, feature, members[words[feature]], neighbours); });
            // A vote weighs by its lead over the last neighbour, which stands for chance.
            for (const Neighbour& neighbour : neighbours)
                votes[neighbour.index] += square(neighbours.back().distance - neighbour.distance);
        }
        similar[photo] = mostVoted(votes, count);
    });
    return similar;
}

}  // namespace maquette
