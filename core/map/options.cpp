#include "core/map/options.h"

namespace maquette {

std::vector<Setting> ElevationOptions::settings() {
    return {realSetting("map.pixel_size", pixelSize, 0, 1e6,
                        "The side of a pixel of every map, in metres. 0 takes the photos' ground resolution "
                        "for the orthophoto, and what the cloud supports for heights."),
            realSetting("map.contour_interval", contourInterval, 0, 1e6,
                        "The step between contours, in the unit of the map's heights; 0 suits the relief."),
            choiceSetting("map.plane", plane, {"ground", "facade"},
                          "What the maps are drawn on: the ground, or the wall that most photos face."),
            realSetting("map.widest_object", widestObjectM, 1, 1000,
                        "The widest building or clump of trees to take off the terrain, in metres."),
            realSetting("map.ground_slope", groundSlope, 0.01, 5,
                        "What rises more steeply than this from its foot to its middle is not ground. Raise "
                        "it to keep heaps and sharp ridges in the terrain.")};
}

std::vector<Setting> OrthoOptions::settings() {
    return {flagSetting("map.level_exposure", levelsExposure,
                        "Evens out the brightness and colour of the photos in the orthophoto.")};
}

}  // namespace maquette
