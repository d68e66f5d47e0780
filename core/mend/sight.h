#pragma once

#include "core/base/geometry.h"
#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"

// What a photo shows of a mesh, for a lens of any kind.
namespace maquette::mend {

/// Adds 1 to the count of each vertex that lies in the photo, faces it, and is not hidden.
void countSightings(std::vector<float>& counts, const Geometry& mesh, const Lensd& lens,
                    const Rigid3d& cameraFromMesh);

/// A small picture of the photo's shape that is 255 over those faces, hidden or not, and in a narrow margin
/// around them, and 0 elsewhere.
[[nodiscard]] Image<std::uint8_t> silhouetteOf(const std::vector<Vec3f>& positions,
                                               const std::vector<Vec3i>& faces, const Lensd& lens,
                                               const Rigid3d& cameraFromMesh);

}  // namespace maquette::mend
