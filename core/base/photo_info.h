#pragma once

#include <optional>
#include <string>

namespace maquette {

enum class PhotoFormat { Jpeg, Png, Tiff, WebP, Heif, Raw };

/// WGS 84; north and east are positive. A receiver without a fix writes 0, 0.
struct GpsPosition {
    double latitudeDeg = 0, longitudeDeg = 0;
    std::optional<double> altitudeM;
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
};

}  // namespace maquette
