#pragma once

#include <functional>

#include "core/base/geometry.h"
#include "core/mend/links.h"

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

/// Evens out a value for each vertex of a patch, but for those of its rim.
void relax(std::vector<Vec3f>& values, const Links& links, int rimCount);

}  // namespace maquette::mend
