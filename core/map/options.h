#pragma once

#include "core/base/setting.h"

namespace maquette {

enum class MapPlaneChoice { Ground, Facade };

/// Lengths are in metres or, without a scale, in the model's unit.
struct ElevationOptions {
    double pixelSize = 0;        ///< 0 follows the photos.
    double contourInterval = 0;  ///< In the unit of the map's heights; 0 follows the relief.
    MapPlaneChoice plane = MapPlaneChoice::Ground;
    float widestObjectM = 50;
    float groundSlope = 0.15f;

    [[nodiscard]] std::vector<Setting> settings();
};

struct OrthoOptions {
    bool levelsExposure = true;

    [[nodiscard]] std::vector<Setting> settings();
};

}  // namespace maquette
