#pragma once

#include "core/io/depth_file.h"
#include "core/pipeline/graph/ports.h"
#include "core/stereo/undistort.h"
#include "core/tracking/fusion.h"

// A recording's inputs are its depth images, and its `kPoses` are those of the depth camera, without points.
namespace maquette {

/// What the stage "track" found out about a recording before it tracked it.
struct Recording {
    tracking::Sensor sensor;
    float voxelSizeM = 0.01f;
    float floatScale = kStepsPerMetre;  ///< For depth images of floats; see `decodeDepth`.
};
inline void transfer(Archive& archive, Recording& recording) {
    archive(recording.sensor, recording.voxelSizeM);
    if (!archive.readsOlderThan(2)) archive(recording.floatScale);
}
inline constexpr Port<Recording> kRecording{{"recording", 2}};

[[nodiscard]] std::vector<tracking::PosedFrame> posedFrames(const SparseModel& poses);

}  // namespace maquette
