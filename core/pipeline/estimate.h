#pragma once

#include "core/base/backend.h"
#include "core/base/vec.h"
#include "core/project/project.h"

namespace maquette {

/// What a whole run needs, to within a factor of about two.
struct Estimate {
    double seconds = 0;
    double memoryBytes = 0;  ///< At the peak: of the GPU on the CUDA back end, and else of the computer.
    double diskBytes = 0;    ///< For the project.
};

/// `sizes` has the width and height of each photo or depth image; a scan counts as one row of its points.
/// `unmaskedShare` is the share of the photos' pixels that stereo matches.
[[nodiscard]] Estimate estimateRun(const Project& project, const std::vector<Vec2i>& sizes,
                                   double unmaskedShare, BackendKind backend);

/// A sentence.
[[nodiscard]] std::string describe(const Estimate& estimate);

}  // namespace maquette
