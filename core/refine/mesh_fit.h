#pragma once

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"

namespace maquette {

/// How a mesh lies among tie points, counted over their sightings in a sample of the photos.
struct MeshFit {
    int covered = 0;  ///< The photo sees the mesh there. The others say nothing: a mesh may show only a part.
    int agreeing = 0;  ///< It sees the mesh at the tie point's depth.

    [[nodiscard]] double share() const { return double(agreeing) / maxOf(covered, 1); }
};

[[nodiscard]] MeshFit meshFitOf(Backend& backend, const std::vector<Vec3f>& positions,
                                const std::vector<Vec3i>& faces, const SparseModel& model);

}  // namespace maquette
