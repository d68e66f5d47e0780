#pragma once

#include "ui/render/transfer.h"
#include "ui/session/results.h"

namespace maquette {

/// As in a `cameras` snapshot. An awaited camera is shown where the result has it.
enum class CameraState : std::uint8_t { Awaited, Placed, Joined };

struct SceneCamera {
    CameraGlyph glyph;  ///< In the world.
    CameraState state = CameraState::Placed;
    float errorPx = -1;  ///< The mean over a sample of its observations; negative without any.
};

/// A step of the cameras stage or its result, in one form. docs/snapshots.md describes the arrays.
struct CameraScene {
    QMatrix4x4 worldFromModel;
    ArrayRef points, colors, errorsPx;
    ArrayRef observations, pixels, residuals;
    std::vector<SceneCamera> cameras;
    /// What the numbers of photos in `observations` stand for; empty if they are the workspace's.
    Roster photos;
    bool isOfFewPhotos = false;  ///< The observations are those of chosen photos only.
};

/// The solver's frame drifts, so it is laid over the result's if there is one, and stood upright otherwise.
[[nodiscard]] CameraScene sceneOfStep(const std::shared_ptr<const Snapshot>& snapshot, const Roster& photos,
                                      const SolvedCameras* result, Transfer& transfer);
/// It has the observations of these photos only.
[[nodiscard]] CameraScene sceneOfResult(const SolvedCameras& result, const std::vector<int>& photos);

/// A round figure that most of the result's errors are under.
[[nodiscard]] float usualErrorRangePx(const SolvedCameras* result);

}  // namespace maquette
