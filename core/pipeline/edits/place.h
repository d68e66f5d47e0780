#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Turns and shifts the whole model. From then on its axes and origin stay where this leaves them.
struct Placing {
    Rigid3d newFromOld;
    Anchoring anchoring;

    void fields(EditFields& field) { field(newFromOld, anchoring); }
};

struct Move : Placing {
    static constexpr const char* kKind = "move";
};

/// After this one, exports no longer add the far-off coordinates of scans.
struct Origin : Placing {
    static constexpr const char* kKind = "origin";
};

/// The edits in force that make the model frame, oldest first: these two, the ground and the scale.
[[nodiscard]] std::vector<const Edit*> frameEdits(const Project& project);

/// About x, then y, then z; each anticlockwise, seen from the axis's tip.
[[nodiscard]] Mat3d rotationFromDegrees(Vec3d degrees);

/// Turns about the pivot, and then shifts.
[[nodiscard]] Edit moveEdit(const SeenFrame& frame, const Mat3d& turn, Vec3d pivot, Vec3d shift);
[[nodiscard]] Edit originEdit(const SeenFrame& frame, Vec3d point);

}  // namespace maquette
