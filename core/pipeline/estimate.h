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

    /// What a stage on request adds. Its memory stays within the run's.
    struct Addition {
        std::string stage;
        double seconds = 0, diskBytes = 0;
    };
    std::vector<Addition> onRequest;
};

/// The width and height of each input, by its kind. A scan counts as one row of its points.
struct InputSizes {
    std::vector<Vec2i> photos, frames, scans;
    double unmaskedShare = 1;  ///< Of the photos' pixels, those that stereo matches.
};

[[nodiscard]] Estimate estimateRun(const SettingValues& settings, const InputSizes& sizes,
                                   BackendKind backend);

/// Two sentences.
[[nodiscard]] std::string describe(const Estimate& estimate);

}  // namespace maquette
