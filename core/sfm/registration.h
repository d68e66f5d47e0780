#pragma once

#include <vector>

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// A new photo meets points that have not yet been fitted to it, so its errors may be this much larger.
inline constexpr double kNewPhotoSlack = 2;

/// Adds photos to a scene, in batches of those that see the most of its points.
class Registrar {
public:
    /// The newest attempt to place a photo.
    struct Attempt {
        int landmarkCount = 0, inlierCount = 0;
    };

    explicit Registrar(int photoCount = 0) : attempts_(photoCount) {}

    /// Places the next batch and returns it; empty if no photo can be placed. A photo that failed is tried
    /// again once it sees clearly more points, or after `forgetFailures`.
    [[nodiscard]] std::vector<int> placeBatch(Scene& scene, const SfmOptions& options);
    void forgetFailures() { attempts_.assign(attempts_.size(), {}); }

private:
    std::vector<int> nextCandidates(const Scene& scene, const SfmOptions& options) const;

    std::vector<Attempt> attempts_;
};

/// How many of the scene's points the photo has a match with.
[[nodiscard]] int landmarkCount(const Scene& scene, int photo);

}  // namespace maquette::sfm
