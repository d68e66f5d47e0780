#pragma once

#include "core/base/geometry.h"

namespace maquette::asset {

struct Tidied {
    Geometry mesh;  ///< Its positions, colours and faces.
    std::vector<std::uint8_t> pinned;
    double droppedArea = 0;
};

/// Drops the loose pieces and closes the holes that are about as small as one face of that area, since each
/// would keep several faces however far it is simplified. Those with a pinned vertex stay. `pinned` may be
/// empty.
[[nodiscard]] Tidied withoutScraps(const Geometry& mesh, const std::vector<std::uint8_t>& pinned,
                                   double faceArea);

}  // namespace maquette::asset
