#include "core/matching/retrieval.h"

#include <algorithm>
#include <bit>
#include <span>
#include <unordered_map>

#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/matching/retrieval_kernels.h"

namespace maquette {
namespace {

constexpr int kFeaturesPerPhoto = 1024;
/// The vocabulary grows with the capture, so that a word has about this many features.
constexpr int kFeaturesPerWord = 128;
constexpr int kMostWords = 1 << 16;
/// Their votes take 25 MB.
constexpr int kPhotosInABatch = 256;

/// The most important descriptors of all photos, numbered through them.
struct Descriptors {
    int length = 0;              ///< Of one, in 32-bit words.
    std::vector<int> starts{0};  ///< Of each photo, and the end.
    Buffer<std::uint32_t> values;
    Buffer<int> photoOf;

    Descriptors(Backend& backend, const std::vector<PreparedPhoto>& photos) {
        std::vector<int> owners;
        for (const PreparedPhoto& photo : photos) {
            if (!photo.points.empty()) length = photo.features->descriptorBits / 32;
            owners.insert(owners.end(), minOf(photo.points.count(), kFeaturesPerPhoto),
                          int(starts.size()) - 1);
            starts.push_back(int(owners.size()));
        }
        photoOf = {backend, owners};
        values = {backend, owners.size() * length};
        for (std::size_t i = 0; i < photos.size(); ++i)
            if (const std::size_t taken = starts[i + 1] - starts[i]; taken > 0)
                backend.copy(values.span().data + std::size_t(starts[i]) * length,
                             photos[i].features->descriptors.span().data,
                             taken * length * sizeof(std::uint32_t));
    }

    [[nodiscard]] int count() const { return starts.back(); }
};

/// Each feature's visual word: the nearest of a random sample of the capture's own descriptors.
Buffer<BestTwo> findWords(Backend& backend, const Descriptors& all, int wordCount, HammingPath path) {
    std::vector<int> sample(wordCount);
    Random random(1);
    for (int& feature : sample) feature = random.below(all.count());
    const Buffer<int> chosen(backend, sample);
    Buffer<std::uint32_t> vocabulary(backend, sample.size() * all.length);
    forEach(backend, vocabulary.count(), PickWords{all.values, chosen, all.length, vocabulary});
    Buffer<BestTwo> nearest(backend, all.count());
    const Buffer<Search> search(backend,
                                std::vector<Search>{{all.values.span().data, nullptr, vocabulary.span().data,
                                                     nearest.span().data, all.count(), wordCount}});
    runTuned(backend, FindNearest{search, 32 * all.length, all.count(), path});
    return nearest;
}

std::vector<int> mostVoted(std::span<const FeatureVotes> ofFeatures, int count) {
    std::unordered_map<int, std::int64_t> totals;
    for (const FeatureVotes& votes : ofFeatures)
        for (int i = 0; i < FeatureVotes::kCount && votes.weights[i] > 0; ++i)
            totals[votes.photos[i]] += votes.weights[i];
    std::vector<std::pair<std::int64_t, int>> ranking;
    ranking.reserve(totals.size());
    for (const auto& [photo, total] : totals) ranking.emplace_back(-total, photo);
    std::vector<int> photos(minOf(ranking.size(), std::size_t(count)));
    std::ranges::partial_sort(ranking, ranking.begin() + std::ssize(photos));
    for (std::size_t i = 0; i < photos.size(); ++i) photos[i] = ranking[i].second;
    return photos;
}

}  // namespace

std::vector<std::vector<int>> retrieveSimilarPhotos(Backend& backend,
                                                    const std::vector<PreparedPhoto>& photos, int count,
                                                    HammingPath path) {
    std::vector<std::vector<int>> similar(photos.size());
    const Descriptors all(backend, photos);
    if (all.count() == 0) return similar;
    const int wordCount = clampTo(all.count() / kFeaturesPerWord, 1, kMostWords);
    const Buffer<BestTwo> words = findWords(backend, all, wordCount, path);
    Buffer<std::uint64_t> keys(backend, all.count());
    Buffer<std::uint32_t> members(backend, all.count()), wordStarts(backend, wordCount + 1);
    wordStarts.fillBytes(0);
    forEach(backend, all.count(), KeyByWord{words, keys, members, wordStarts});
    backend.sortByKey(keys, members, int(std::bit_width(unsigned(wordCount))));
    backend.exclusiveScan(wordStarts);

    for (int first = 0; first < int(photos.size()); first += kPhotosInABatch) {
        const int end = minOf(first + kPhotosInABatch, int(photos.size())), offset = all.starts[first];
        Buffer<FeatureVotes> cast(backend, all.starts[end] - offset);
        forEach(backend, cast.count(),
                CastVotes{all.values, all.length, all.photoOf, words, wordStarts, members, offset, cast});
        const std::vector<FeatureVotes> votes = cast.download();
        parallelFor(end - first, [&](std::size_t place) {
            const int begin = all.starts[first + place], length = all.starts[first + place + 1] - begin;
            similar[first + place] = mostVoted(std::span(votes).subspan(begin - offset, length), count);
        });
    }
    return similar;
}

}  // namespace maquette
