#pragma once

#include <optional>

#include "core/icp/projective.h"
#include "core/tracking/places.h"

namespace maquette::tracking {

/// A frame aligned to an earlier one, or to the model as that one saw it.
struct Location {
    int target = -1;
    icp::Fit fit;

    /// From 0 to 1.
    [[nodiscard]] float score() const { return fit.agreement * maxOf(fit.likeness, 0.0f); }
    /// The two show the same thing, though the pose may be free to slide.
    [[nodiscard]] bool matches() const {
        constexpr float kLeastOverlap = 0.15f, kLeastAgreement = 0.55f, kLeastLikeness = 0.5f;
        return fit.overlap > kLeastOverlap && fit.agreement > kLeastAgreement &&
               fit.likeness > kLeastLikeness;
    }
    [[nodiscard]] bool isSound() const { return matches() && fit.unconstrained == 0; }
};

/// Holds the frame at hand, and finds where it stands when the usual guess is not good enough.
class Locator {
public:
    /// The options must outlive it.
    Locator(Backend& backend, const Sensor& sensor, FrameSource source,
            const icp::ProjectiveOptions& options);

    /// Returns why the frame cannot be used, or nothing.
    [[nodiscard]] std::string load(int index);
    [[nodiscard]] const Frame& frame() const { return frame_; }
    [[nodiscard]] const icp::DepthPyramid& pyramid() const { return pyramid_; }
    [[nodiscard]] const Landmarks& landmarks();

    /// Starts with wide gates, for a guess that may be far off.
    [[nodiscard]] icp::Fit reach(const icp::DepthPyramid& target, const Rigid3f& guess) const;
    /// Aligns to an earlier frame, from their shared landmarks or else from the same pose.
    [[nodiscard]] Location locateBeside(int target);
    /// Aligns to a frame that may be long past. Far more depends on that than on a neighbouring frame, so it
    /// must fit better.
    [[nodiscard]] std::optional<Location> confirm(int target, const Rigid3f& guess);
    /// The first of the best few recognised places that ICP confirms.
    [[nodiscard]] std::optional<Location> locateAmong(const std::vector<const Landmarks*>& places,
                                                      int minInliers);

    /// Without features: aligns to the few places whose depths are most alike, and demands a very good fit.
    [[nodiscard]] std::optional<Location> locateByShape(const std::vector<const Landmarks*>& places);

private:
    /// Into `other_`; empty if its files have gone.
    std::optional<Frame> loadOther(int index);

    Backend& backend_;
    Sensor sensor_;
    FrameSource source_;
    const icp::ProjectiveOptions& options_;
    int index_ = -1;
    Frame frame_;
    icp::DepthPyramid pyramid_, other_;
    Landmarks landmarks_;
};

}  // namespace maquette::tracking
