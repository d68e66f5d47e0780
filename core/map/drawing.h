#pragma once

#include "core/base/image.h"
#include "core/base/sparse_model.h"
#include "core/map/layout.h"

// Pictures of maps, for the window and the report. Alpha is 0 where there is nothing.
namespace maquette {

/// From green through sand to white, for a share of the relief from 0 to 1.
[[nodiscard]] Rgba8 colorOfHeight(float share);

/// Tinted by height between the ends of `range`, and lit from the top left. `cell` is in the heights' unit.
[[nodiscard]] Image<Rgba8> hillShaded(const Image<float>& heights, double cell, Vec2f range);

/// Lays the picture on a background, which leaves it opaque.
[[nodiscard]] Image<Rgba8> onBackground(Image<Rgba8> picture, Rgba8 background);

/// How many photos have each cell in their frame, if it lies at its height on the sheet; 0 where it has none.
/// `mostLean` is the tangent of the flattest view that counts.
[[nodiscard]] Image<int> overlapOf(const SparseModel& cameras, const MapSheet& sheet, const RasterGrid& grid,
                                   const Image<float>& heights, float mostLean = HUGE_VALF);

}  // namespace maquette
