#pragma once

#include <optional>

#include "core/base/geometry.h"

namespace maquette::asset {

/// Connected faces, laid flat at their own scale, anticlockwise and without overlaps.
struct FlatChart {
    std::vector<int> faces;
    std::vector<Vec2f> corners;  ///< Three for each face.
};

/// Nothing if they would be stretched too far, or overlap. One face can always be laid flat.
[[nodiscard]] std::optional<FlatChart> flattened(const Geometry& mesh, std::vector<int> faces);

}  // namespace maquette::asset
