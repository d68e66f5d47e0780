#pragma once

#include <optional>
#include <string>

#include "core/base/vec.h"

namespace maquette {

enum class PhotoFormat { Jpeg, Png, Tiff, WebP, Heif, Raw };

/// WGS 84; north and east are positive. A receiver without a fix writes 0, 0.
struct GpsPosition {
    double latitudeDeg = 0, longitudeDeg = 0;
    std::optional<double> altitudeM;
    double acrossM = 0, heightM = 0;  ///< Its deviations, as the receiver states them; 0 if it does not.
};

/// What a file says about itself. Sizes are as the sensor stored them, before any turn.
struct PhotoInfo {
    PhotoFormat format = PhotoFormat::Jpeg;
    int width = 0, height = 0;
    int channels = 0, bitsPerChannel = 0;  ///< As stored; a depth image has 1 and 16.
    int orientation = 1;                   ///< EXIF's code from 1 to 8 for showing it upright.
    std::string make, model;               ///< Printable ASCII.
    double focalMm = 0;                    ///< 0 if unknown.
    double focalPx = 0;                    ///< At the stored size; 0 if unknown.
    std::optional<GpsPosition> gps;
    std::string serials;          ///< Whatever else tells one body and lens from another; printable ASCII.
    double digitalZoom = 0;       ///< 0 if unknown.
    double equivalentMm = 0;      ///< The focal length on 35 mm film; 0 if unknown.
    std::optional<double> timeS;  ///< When it was taken, on the camera's own clock.
    std::optional<Vec3d> down;    ///< Gravity in the camera's frame, of length 1.
    bool isSpherical = false;     ///< It is tagged as a whole equirectangular panorama.
};

}  // namespace maquette
