#pragma once

#include <filesystem>

#include "core/io/tiled_raster.h"

namespace maquette {

/// All that a GeoTIFF says beside its pixels.
struct GeoTiffHeader {
    bool holdsHeights = false;  ///< Floats; or else colours.
    Vec2d corner;               ///< Of the first pixel, at its top left.
    double pixelSize = 1;
    int epsg = 0, verticalEpsg = 0;  ///< Of a projected system, and of its heights; 0 for none.
    std::string wkt;                 ///< For a system without a code. Empty if there is none at all.
    std::string metadata;            ///< Items of GDAL's XML.
    bool isBig = false;              ///< BigTIFF, which a file of 4 GB is in any case.
};

/// Writes a cloud-optimised GeoTIFF. The tiles are copied as they are, with a few dozen blocks in memory.
void writeGeoTiff(const std::filesystem::path& path, const TiledRaster& raster, const GeoTiffHeader& header);

}  // namespace maquette
