#pragma once

#include <functional>

#include "core/base/geometry.h"

namespace maquette::mend {

/// The surface that spans a hole. Its first vertices are those of the rim.
struct Patch {
    std::vector<Vec3f> positions;
    std::vector<Vec3f> colors;
    std::vector<Vec3i> faces;
};

/// Spans the rim, which `patch` holds in its order, as a soap film would: it never bulges beyond it. Faces
/// are about as large as the rim's edges. `isJoined` says which vertices of the rim have an edge already.
void span(Patch& patch, const std::function<bool(int, int)>& isJoined);

}  // namespace maquette::mend
