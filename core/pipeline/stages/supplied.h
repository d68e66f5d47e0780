#pragma once

#include "core/base/photo_info.h"
#include "core/pipeline/graph/ports.h"

// What the photo stages do when the user supplies cameras or a mesh; see core/project/supplied.h.
namespace maquette {

class StageContext;

struct SuppliedCameras {
    SparseModel model;             ///< With an entry for each input.
    std::vector<PhotoInfo> infos;  ///< The same; of size 0 where a photo cannot be read.
    Vec3d origin;                  ///< It has been subtracted from all positions.
};

/// The model's cameras for the capture's photos, in the model's own frame. Photos that it lacks are left out.
/// Throws the Error `wrong_model` if fewer than two remain, and those of `readColmap`.
[[nodiscard]] SuppliedCameras readSuppliedCameras(StageContext& context);

/// Throws the Errors `no_faces` and `wrong_mesh`, and those of `readGeometry`.
[[nodiscard]] DeviceMesh readSuppliedMesh(StageContext& context);

}  // namespace maquette
