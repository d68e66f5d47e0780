#pragma once

#include "core/asset/flatten.h"

namespace maquette::asset {

struct ChartLayout {
    /// Three for each face of the mesh, in texels. Seen from outside, a face is not mirrored in the map.
    std::vector<Vec2f> corners;
    float texelsPerUnit = 0;
};

/// Fits the charts into a square map by their outlines, all at one scale, and 8 texels or more apart. Nothing
/// if they are too many for it.
[[nodiscard]] std::optional<ChartLayout> packCharts(std::vector<FlatChart> charts, int side);

}  // namespace maquette::asset
