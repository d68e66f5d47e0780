#pragma once

#include <string_view>

#include "core/base/photo_info.h"

// Gravity in the frame of a photo's stored pixels, from what its camera noted.
namespace maquette {

/// The pitch is above the horizon, and a positive roll lowers the camera's right side.
[[nodiscard]] Vec3d downAt(double pitchDeg, double rollDeg);

/// Nothing if the angles are all 0, as drones write that do not know them, or if the photo has been turned.
[[nodiscard]] std::optional<Vec3d> downOfGimbal(double pitchDeg, double rollDeg, double yawDeg,
                                                const PhotoInfo& info);

/// From the maker's note in an iPhone's or a DJI drone's EXIF. `info` has its size, orientation, make and
/// serials.
[[nodiscard]] std::optional<Vec3d> downOfMakerNote(std::string_view note, const PhotoInfo& info);

}  // namespace maquette
