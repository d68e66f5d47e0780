#pragma once

#include "core/base/atomic.h"
#include "core/matching/nearest.h"

namespace maquette {

struct PickWords {
    Span<const std::uint32_t> descriptors;
    Span<const int> chosen;
    int length;  ///< Of a descriptor, in 32-bit words.
    Span<std::uint32_t> vocabulary;

    MAQUETTE_HD void operator()(int i) const {
        vocabulary[i] = descriptors[std::size_t(chosen[i / length]) * length + i % length];
    }
};

/// Makes the keys that sort the features by their visual word, and counts each word's.
struct KeyByWord {
    Span<const BestTwo> words;
    Span<std::uint64_t> keys;
    Span<std::uint32_t> members;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int feature) const {
        keys[feature] = words[feature].best.index;
        members[feature] = feature;
        fetchAdd(counts[words[feature].best.index], 1);
    }
};

/// The photos of a feature's nearest neighbours, and what it gives each; 0 where it has no more.
struct FeatureVotes {
    static constexpr int kCount = 12;
    int photos[kCount];
    int weights[kCount];
};

/// Looks for each feature's neighbours among the other photos' features of the same word.
struct CastVotes {
    /// A word of repeated texture has very many features; each is compared with an even sample of this many.
    static constexpr unsigned kMostComparisons = 1024;
    static constexpr int kKept = FeatureVotes::kCount + 1;

    Span<const std::uint32_t> descriptors;
    int length;
    Span<const int> photoOf;
    Span<const BestTwo> words;
    Span<const std::uint32_t> wordStarts, members;
    int firstFeature;
    Span<FeatureVotes> votes;

    MAQUETTE_HD const std::uint32_t* at(std::size_t feature) const { return &descriptors[feature * length]; }

    /// A neighbour's `index` is its photo.
    static MAQUETTE_HD void offer(Neighbour neighbour, Neighbour (&nearest)[kKept]) {
        if (!neighbour.nearerThan(nearest[kKept - 1])) return;
        MAQUETTE_UNROLL
        for (int i = 0; i < kKept; ++i) {
            if (!neighbour.nearerThan(nearest[i])) continue;
            const Neighbour displaced = nearest[i];
            nearest[i] = neighbour;
            neighbour = displaced;
        }
    }

    MAQUETTE_HD void operator()(int place) const {
        const int feature = firstFeature + place, word = words[feature].best.index, own = photoOf[feature];
        const unsigned begin = wordStarts[word], end = wordStarts[word + 1];
        Neighbour nearest[kKept], current;
        for (unsigned i = begin, step = ceilDiv(end - begin, unsigned{kMostComparisons}); i < end;
             i += step) {
            const int photo = photoOf[members[i]];
            if (photo == own) continue;
            // A photo counts once, however often it shows the same pattern.
            if (photo != current.index) {
                offer(current, nearest);
                current = {photo};
            }
            current.distance = minOf(current.distance, hammingDistance(at(feature), at(members[i]), length));
        }
        offer(current, nearest);

        // A vote weighs by its lead over the last neighbour, which stands for chance.
        int chance = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < kKept; ++i)
            if (nearest[i].index >= 0) chance = nearest[i].distance;
        MAQUETTE_UNROLL
        for (int i = 0; i < FeatureVotes::kCount; ++i) {
            votes[place].photos[i] = nearest[i].index;
            votes[place].weights[i] = nearest[i].index < 0 ? 0 : square(chance - nearest[i].distance);
        }
    }
};

}  // namespace maquette
