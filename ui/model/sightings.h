#pragma once

#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"

namespace maquette {

class JobControl;

struct Sighting {
    int photo = 0;
    Vec2f pixel;
    float errorPx = 0;
};

/// A point of the model and the photos that saw it, the smallest error first.
struct SeenPoint {
    Vec3f position;
    std::vector<Sighting> sightings;
};

/// The tie point nearest to `position`, with its reprojection errors.
[[nodiscard]] SeenPoint nearestTiePoint(const SparseModel& model, Vec3f position);

/// The photos whose depth maps agree with a point. An error is the difference in depth, in pixel widths.
[[nodiscard]] SeenPoint depthSightings(const Workspace& workspace, const SparseModel& model, Vec3f position,
                                       JobControl& control);

/// The same for the key frames of a recording.
[[nodiscard]] SeenPoint frameSightings(const Workspace& workspace, const SparseModel& model, Vec3f position,
                                       JobControl& control);

}  // namespace maquette
