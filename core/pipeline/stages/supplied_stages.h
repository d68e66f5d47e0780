#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/pipeline/stages.h"

// What the photo stages do when the user supplies cameras or a mesh; see core/project/supplied.h.
namespace maquette {

/// The model's cameras for the project's photos, in the model's own frame. Photos that it lacks are left out.
/// Throws the Error `wrong_model` if fewer than two remain, and those of `readColmap`.
[[nodiscard]] SparseModel readSuppliedCameras(StageContext& context, const Input& input);

/// Throws the Errors `no_faces` and `wrong_mesh`, and those of `readGeometry`.
[[nodiscard]] DeviceMesh readSuppliedMesh(StageContext& context, const Input& input);

}  // namespace maquette
