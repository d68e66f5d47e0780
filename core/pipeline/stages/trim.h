#pragma once

#include "core/pipeline/graph/context.h"
#include "core/pipeline/graph/ports.h"
#include "core/surface/cut.h"

// Crops and lassos. The untrimmed result is stored too, so that another edit does not compute it again.
namespace maquette {

/// The project's cloud before its crop and lassos, for what must explain all that the photos show.
inline constexpr Port<DeviceCloud> kWholeCloud{{"whole_cloud", kCloud.format}};

/// Completes the declaration of the stage that makes a capture's cloud. With one capture that is the stage
/// "cloud", and obeys the edits; with several it is "fuse".
[[nodiscard]] Stage captureCloudStage(const Plan& plan, Stage stage);

/// Adds the crop and the lassos to the declaration of a cloud or a mesh, with what it takes to find their
/// frames.
[[nodiscard]] Stage trimmedByEdits(Stage stage);

/// What the stage's edits leave; empty if it has none.
[[nodiscard]] IsWanted trimOf(const StageContext& context);
[[nodiscard]] bool isCutByEdits(const Project& project);
/// What a stage reads of each capture to find the frames of those edits.
[[nodiscard]] Reads readsToFindCuts(const CaptureKind& kind);
/// Puts back the vertices that have moved into what the stage's edits remove.
void holdOutOfCuts(const StageContext& context, Buffer<Vec3f>& positions, const Buffer<Vec3f>& before);

/// Writes what `compute` makes, less what the stage's edits remove, and notes its size.
void writeCloud(StageContext& context, const std::function<DeviceCloud()>& compute);
void writeMesh(StageContext& context, const std::function<DeviceMesh()>& compute);

}  // namespace maquette
