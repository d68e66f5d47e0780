#pragma once

#include "core/pipeline/graph/context.h"

// Crops and lassos. The untrimmed result is stored too, so that another edit does not compute it again.
namespace maquette {

/// Completes the declaration of the stage that makes a capture's cloud. With one capture that is the stage
/// "cloud", and obeys the edits; with several it is "fuse".
[[nodiscard]] Stage captureCloudStage(const Plan& plan, Stage stage);

/// Adds the crop and the lassos to the declaration of a cloud or a mesh, with what it takes to find their
/// frames.
[[nodiscard]] Stage trimmedByEdits(Stage stage);

[[nodiscard]] bool isCutByEdits(const Project& project);
/// What a stage reads of each capture to find the frames of those edits.
[[nodiscard]] Reads readsToFindCuts(const CaptureKind& kind);
/// Puts back the vertices that have moved into what the stage's edits remove.
void holdOutOfCuts(const StageContext& context, Buffer<Vec3f>& positions, const Buffer<Vec3f>& before);

/// Writes what `compute` makes, less what the stage's edits remove, and notes its size.
void writeCloud(StageContext& context, const std::function<DeviceCloud()>& compute);
void writeMesh(StageContext& context, const std::function<DeviceMesh()>& compute);

}  // namespace maquette
