#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"

namespace maquette {

/// Makes a mesh from another program fit for refinement and texturing: joins the vertices that lie in the
/// same place, and turns each piece's faces one way, towards the cameras. Normals are made anew. The result
/// is empty if no placed photo sees the mesh. It runs mostly on the host.
[[nodiscard]] DeviceMesh adoptMesh(Backend& backend, Geometry mesh, const SparseModel& cameras);

}  // namespace maquette
