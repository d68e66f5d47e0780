#pragma once

#include "core/base/image.h"
#include "core/map/layout.h"
#include "core/map/point_kernels.h"

namespace maquette::maps {

/// What a cloud says of each coarse cell. Stereo leaves false points far below trees and water, and one of
/// them taken for the ground would make all around it an object. So only what covers a fair part of a cell
/// counts.
struct CoarseCells {
    Image<float> lows;     ///< The mean height of the lowest layer that does, or `kNoHeight`.
    Image<float> covered;  ///< 1 if its points together do, or else `kNoHeight`.
};

[[nodiscard]] CoarseCells coarseCellsOf(Backend& backend, const SheetPoints& points, const MapLayout& layout,
                                        const ElevationOptions& options);

}  // namespace maquette::maps
