#pragma once

#include "core/base/photo_info.h"
#include "core/pipeline/graph/ports.h"
#include "core/sfm/sfm.h"

// What the photo stages do when the user supplies cameras or a mesh; see core/project/supplied.h.
namespace maquette {

class StageContext;

struct SuppliedCameras {
    SparseModel model;             ///< With an entry for each input.
    std::vector<PhotoInfo> infos;  ///< The same; of size 0 where a photo cannot be read.
};

/// The model's cameras for the capture's photos, in the model's own frame. Photos that it lacks are left out.
/// Throws the Error `wrong_model` if fewer than two remain, and those of `readColmap`.
[[nodiscard]] SuppliedCameras readSuppliedCameras(StageContext& context);

/// Tests and mends the poses by the matches, if there are any, and gives the model their tie points. Returns
/// what it has subtracted from all positions. Throws the Error `wrong_model` if the matches contradict the
/// poses.
[[nodiscard]] Vec3d adoptCameras(StageContext& context, SparseModel& model,
                                 const std::optional<SfmInput>& matches);

/// Tests the mesh against the tie points, and turns it back if it has other axes. Throws the Errors
/// `no_faces` and `wrong_mesh`, and those of `readGeometry`.
[[nodiscard]] DeviceMesh readSuppliedMesh(StageContext& context);

}  // namespace maquette
