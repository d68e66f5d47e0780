#pragma once

#include "core/base/error.h"
#include "core/pipeline/photos/photo.h"
#include "core/pipeline/stages/track_stage.h"
#include "core/sfm/lens_groups.h"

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

/// Tests the intrinsics alone, as `setUpRecording` does. Throws `bad_intrinsics`.
void checkIntrinsics(const std::vector<Photo>& frames, const RecordingOptions& options, Vec2i depthSize,
                     std::vector<Warning>& warnings);

/// Looks at a few frames, and works out what neither the settings nor the files say. Each guess and each
/// doubt is added to `warnings`. Throws `no_depth` or `bad_intrinsics`.
[[nodiscard]] Recording setUpRecording(const std::vector<Photo>& frames, const RecordingOptions& options,
                                       std::vector<Warning>& warnings);

}  // namespace maquette
