#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Two points, and their true distance.
struct Scale {
    static constexpr const char* kKind = "scale";
    Vec3d a, b;
    double lengthM = 1;
    Anchoring anchoring;

    void fields(EditFields& field) { field(a, b, lengthM, anchoring); }
    [[nodiscard]] double factor() const { return lengthM / norm(b - a); }
};

[[nodiscard]] Edit scaleEdit(const SeenFrame& frame, Vec3d a, Vec3d b, double lengthM);

}  // namespace maquette
