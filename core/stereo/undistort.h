#pragma once

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/base/setting.h"

namespace maquette {

/// 800, 1600 or 3200: the longest side of depth maps, in pixels.
[[nodiscard]] int longestSideFor(Quality quality);

[[nodiscard]] Lensd lensOf(const Pinhole& camera);

/// The lens without its distortion, shrunk to `longestSide` if it is larger.
[[nodiscard]] Pinhole undistortedCamera(const Lensd& lens, int longestSide);

/// The widest pinhole with the lens's focal lengths and a centred principal point whose every pixel lies in
/// the photo.
[[nodiscard]] Pinhole centredPinhole(const Lensd& lens);

/// The photo as `camera` would have taken it, averaged over each new pixel's area. Alpha is 0 where the photo
/// is masked or does not reach, and 255 elsewhere. The photo may be smaller than the lens says.
[[nodiscard]] DeviceImage<Rgba8> undistort(Backend& backend, const DeviceImage<Rgba8>& photo,
                                           const Lensd& lens, const Pinhole& camera);

}  // namespace maquette
