#pragma once

#include "core/geo/map_system.h"
#include "core/io/tiled_raster.h"
#include "core/map/contours.h"
#include "core/map/layout.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {

/// Where the maps lie, and the indices of the two elevation models. core/pipeline/maps.h reads them.
struct ElevationModels {
    MapLayout layout;
    MapSystem system;  ///< Empty for local coordinates.
    bool isInMetres = false;
    bool isLevel = true;        ///< The sheet is the ground, not a plane of the user's.
    bool hasGivenSize = false;  ///< The user has set the pixel size, so the models are exported at that.
    RasterIndex surface, terrain;
    CoarseTerrain coarse;
};

inline constexpr Port<ElevationModels> kElevation{{"elevation", 2}};
/// A `RasterBlock` for each block of these rasters.
inline constexpr PortName kSurfaceBlocks{"surface_blocks"}, kTerrainBlocks{"terrain_blocks"};
inline constexpr Port<ContourLines> kContours{{"contours"}};

void transfer(Archive& archive, ElevationModels& models);
void transfer(Archive& archive, ContourLines& contours);
void transfer(Archive& archive, RasterIndex& index);

}  // namespace maquette
