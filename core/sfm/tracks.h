#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/sfm/sfm.h"

namespace maquette::sfm {

/// One keypoint of a track.
struct Sighting {
    int photo = 0, keypoint = 0;
    Vec2f pixel;
    float scale = 0;

    [[nodiscard]] bool isMarkedByHand() const { return keypoint < 0; }
};

/// Sets of keypoints that matches chain together, with at most one keypoint of a photo in each.
struct Tracks {
    std::vector<int> starts{0};  ///< Track t owns the sightings from starts[t] up to starts[t + 1].
    std::vector<Sighting> sightings;
    std::vector<int> trackOf;               ///< For each sighting.
    std::vector<std::vector<int>> ofPhoto;  ///< The sightings in each photo.

    [[nodiscard]] int count() const { return static_cast<int>(starts.size()) - 1; }
    /// Fills `trackOf` and `ofPhoto` from the other two.
    void index(int photoCount);
    /// The tracks with a sighting in one of these photos, in rising order. Unless `counts` is empty, it says
    /// of each sighting whether it counts.
    [[nodiscard]] std::vector<int> seenBy(const std::vector<int>& photos,
                                          std::span<const std::uint8_t> counts = {}) const;
};

/// The grain of parallel loops that do little for each track.
inline constexpr int kTracksInATask = 2048;

/// Gives the matches of a pair that may be chained. It is called from many threads.
using MatchFilter = std::function<std::vector<Match>(const PhotoPair&)>;

/// Chains the matches of the strongest pairs first, and refuses a match that would put two keypoints of one
/// photo in a track: under repeated structure that is how a false match shows.
[[nodiscard]] Tracks buildTracks(const SfmInput& input, const MatchFilter& filter = {});

}  // namespace maquette::sfm
