#pragma once

#include <vector>

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// A new photo meets points that have not yet been fitted to it, so its errors may be this much larger.
inline constexpr double kNewPhotoSlack = 2;

/// Adds photos to a scene, in batches of those that see the most of its points.
class Registrar {
public:
    explicit Registrar(int photoCount = 0) : landmarksWhenTried_(photoCount) {}

    /// Places the next batch and returns it; empty if no photo can be placed. A photo that failed is tried
    /// again once it sees clearly more points, or after `forgetFailures`.
    [[nodiscard]] std::vector<int> placeBatch(Scene& scene, const SfmOptions& options);
    void forgetFailures() { landmarksWhenTried_.assign(landmarksWhenTried_.size(), 0); }

private:
    /// The photos that are not placed, less some that share no track with a placed one.
    std::vector<int> frontier(const Scene& scene);
    std::vector<int> nextCandidates(const Scene& scene, const SfmOptions& options);

    std::vector<int> landmarksWhenTried_;
    std::weak_ptr<const Tracks> tracks_;  ///< Those that the following are about.
    /// Whether the photo's tracks have been followed, whether the track has, and whether one has led to the
    /// photo.
    std::vector<std::uint8_t> isFollowed_, trackIsFollowed_, isReached_;
};

/// Takes out the photos that hardly any point agrees with any more, and says whether there were some.
bool dropUnsupported(Scene& scene, const SfmOptions& options);

/// How many of the scene's points the photo has a match with.
[[nodiscard]] int landmarkCount(const Scene& scene, int photo);

}  // namespace maquette::sfm
