#pragma once

#include "core/bundle/prior.h"
#include "core/bundle/tracks.h"

namespace maquette::bundle {

/// The values of the unknowns, around the scene's origin.
struct Estimate {
    Buffer<Camera<double>> cameras;
    Buffer<Vec3d> points;
};

/// A problem on the device.
struct Scene {
    /// Throws the Error `bad_problem`.
    Scene(Backend& backend, const BundleProblem& problem, bool dropBehind);

    /// Writes the current estimate, in the frame that `BundleSolver` promises.
    void writeTo(BundleProblem& problem) const;

    Vec3d origin;  ///< A camera's centre, so that floats serve for surveyed coordinates too.
    std::vector<Camera<double>> startCameras;
    Estimate current;
    Tracks tracks;
    Buffer<CameraPrior> cameraPriors;
    Buffer<ControlPoint> controlPoints;
    Buffer<int> pointRoles;
};

/// The free slots that a lens shares with its family.
[[nodiscard]] unsigned familySlots(const BundleLens& entry);

}  // namespace maquette::bundle
