#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Three points of the plane that becomes z = 0.
struct Ground {
    static constexpr const char* kKind = "ground";
    Vec3d a, b, c;
    Anchoring anchoring;

    void fields(EditFields& field) { field(a, b, c, anchoring); }
};

[[nodiscard]] Edit groundEdit(const SeenFrame& frame, Vec3d a, Vec3d b, Vec3d c);

}  // namespace maquette
