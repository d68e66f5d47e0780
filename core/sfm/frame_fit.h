#pragma once

#include <optional>
#include <vector>

#include "core/base/similarity.h"

namespace maquette {

/// One camera in two frames.
struct CameraTwice {
    Rigid3d fromTarget, fromSource;
};

/// When a fit counts.
struct FrameTolerance {
    double degrees = 0;   ///< By which a camera may be turned,
    double spread = 0;    ///< and be shifted, as a share of the cameras' distance from their middle,
    double distance = 0;  ///< or in the source's unit, if that is more.
    double quorum = 0;    ///< More than this share of the cameras must be within those.
    bool keepsScale = false;
};

/// Two sound solves of one capture differ by a degree or two where it drifts, and a failed part of one by
/// tens.
inline constexpr FrameTolerance kSameCapture{.degrees = 5, .spread = 0.1, .quorum = 0.5};

/// The target-from-source that lays the cameras on themselves, without those that have moved among the
/// others. Nothing if too few agree. The rotation comes from how they are turned, since centres on one line
/// would leave it open.
[[nodiscard]] std::optional<Similarity> fitFrame(std::vector<CameraTwice> cameras,
                                                 const FrameTolerance& tolerance);

}  // namespace maquette
