#pragma once

#include "core/pipeline/estimate.h"
#include "core/pipeline/workspace.h"

namespace maquette {

class JobControl;

/// Photos that will share a lens.
struct CameraGroup {
    std::string name;  ///< From EXIF; may be empty.
    int width = 0, height = 0;
    double focalPx = 0;  ///< 0 if it has to be estimated.
    int photoCount = 0;
};
[[nodiscard]] std::string describe(const CameraGroup& group);

struct CaptureCheck {
    std::string summary;  ///< Such as "Usable: 24 photos, 22 with GPS."
    std::vector<CameraGroup> cameras;
    std::vector<InputStatus> inputs;
    std::vector<Warning> warnings;
    Estimate estimate;
};

/// Reads every input once and says what can be known without matching them. It writes nothing, and the
/// project need not be saved.
[[nodiscard]] CaptureCheck checkCapture(const Project& project, BackendKind backend, JobControl& control);

}  // namespace maquette
