#pragma once

#include "core/object/object.h"
#include "core/pipeline/graph/context.h"

// With `object.isolate`, each capture has the stage "object" before its dense stages. From a rough model it
// finds the object, and moves the capture's frame to it.
namespace maquette {

inline constexpr Port<FoundObject> kObject{{"object"}};
void transfer(Archive& archive, FoundObject& object);

/// Completes the declaration of a kind's stage. Its `kCloud` is the rough model, to be looked at.
[[nodiscard]] Stage captureObjectStage(const Plan& plan, Stage stage);

/// Finds the object in a rough cloud, and writes it and `kPoses`. Returns how the frame has moved.
Similarity isolateIn(StageContext& context, const DeviceCloud& rough);
/// Both must be upright already. `roster` has all of the model's photos.
void writeObject(StageContext& context, FoundObject object, SparseModel poses, const Roster& roster);

/// The share of the stage's progress that making the rough model takes.
inline constexpr float kRoughModelShare = 0.9f;

/// A capture's cloud, less all that is not its object if it has one.
[[nodiscard]] DeviceCloud objectAlone(const Reader& capture, DeviceCloud cloud,
                                      const std::function<object::DepthMaps()>& maps = {});
/// The project's mesh, ended at the object's support unless it was seen from below.
[[nodiscard]] DeviceMesh objectAlone(const Reader& project, DeviceMesh mesh);
[[nodiscard]] bool isIsolated(const Reader& project);

}  // namespace maquette
