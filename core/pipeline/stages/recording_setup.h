#pragma once

#include "core/pipeline/stages/recording.h"

namespace maquette {

/// A 0 leaves the value to the recording.
struct RecordingOptions {
    CameraOptions camera;
    float unitsPerMetre = 0;
    float voxelSizeM = 0;
    float maxDepthM = 0;
    bool registerColor = true;

    [[nodiscard]] std::vector<Setting> settings();
};

/// Looks at a few frames, and works out what neither the settings nor the files say. Each guess and each
/// doubt is added to `warnings`. Throws `no_depth` or `bad_intrinsics`.
[[nodiscard]] Recording setUpRecording(const Workspace& workspace, const RecordingOptions& options,
                                       std::vector<Warning>& warnings);

}  // namespace maquette
