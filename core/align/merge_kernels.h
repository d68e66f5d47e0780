#pragma once

#include "core/base/rigid.h"
#include "core/base/span.h"

namespace maquette::align {

struct MoveToWorld {
    Rigid3f worldFromScan;
    float side;
    Span<Vec3f> points, normals;

    MAQUETTE_HD void operator()(int i) const {
        points[i] = worldFromScan * points[i];
        normals[i] = worldFromScan.rotation * normals[i] * side;
    }
};

}  // namespace maquette::align
