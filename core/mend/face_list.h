#pragma once

#include <memory>

#include "core/mend/select.h"

namespace maquette::mend {

struct FaceList {
    std::shared_ptr<Vec3i> faces;
    std::size_t count = 0;
};

/// As `facesAmong`, but several times faster for millions: one thread would have to clear a vector first.
[[nodiscard]] FaceList listFaces(const std::vector<Vec3i>& faces, const Flags& selected);

}  // namespace maquette::mend
