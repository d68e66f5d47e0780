#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "core/base/photo_pair.h"

namespace maquette {

struct MatchShare;

/// What a solver has tried. With its linked pairs, that tells what came of each try.
struct PairLog {
    std::vector<Vec3i> screened;  ///< Two photos, and their matches.
    std::vector<Vec2i> matched, still, withBackdrop;

    void add(std::span<const Vec2i> pairs, const MatchShare& share);
};

/// The outcomes of an earlier solver with the same options. No pair's outcome depends on another's, so they
/// only spare work.
class KnownPairs {
public:
    KnownPairs() = default;
    /// `numbers` has, for each of that solver's photos, its number now or -1. `linked` must outlive this.
    KnownPairs(const PairLog& log, const std::vector<PhotoPair>& linked, const std::vector<int>& numbers);

    using Compute = std::function<void(const std::vector<Vec2i>&, MatchShare&)>;
    /// Adds to the share what `compute` would, but gives it only the pairs that are not known.
    void screen(const std::vector<Vec2i>& pairs, MatchShare& share, const Compute& compute) const;
    void match(const std::vector<Vec2i>& pairs, MatchShare& share, const Compute& compute);

    /// How many pairs `match` has not had to compute.
    [[nodiscard]] int reusedCount() const { return reusedCount_; }

private:
    struct Outcome {
        const PhotoPair* link = nullptr;
        bool hasBackdrop = false;
    };
    std::map<std::pair<int, int>, int> screened_;
    std::map<std::pair<int, int>, Outcome> matched_;
    int reusedCount_ = 0;
};

}  // namespace maquette
