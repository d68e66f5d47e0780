#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Two points, and their true distance.
struct Scale {
    static constexpr const char* kKind = "scale";
    Vec3d a, b;
    double lengthM = 1;
    std::vector<Anchor> anchors;

    void fields(EditFields& field) { field(a, b, lengthM, anchors); }
};

[[nodiscard]] Edit scaleEdit(const Workspace& workspace, Vec3d a, Vec3d b, double lengthM);

}  // namespace maquette
