#pragma once

#include <optional>
#include <vector>

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/stereo/texel.h"

namespace maquette {

/// An undistorted photo, made ready for matching.
struct StereoPhoto {
    struct Level {
        Pinhole camera;
        DeviceImage<stereo::Texel> texels;
        DeviceImage<stereo::LumaPair> pairs;
    };

    Rigid3f cameraFromWorld;
    std::vector<Level> levels;  ///< From full size down, each half the one before; three or more.
    float noise = 0;            ///< Of a full-size pixel, in grey levels.

    [[nodiscard]] std::size_t bytes() const;
    /// The finest level whose longer side is at most that, or else the coarsest.
    [[nodiscard]] int levelWithin(int longestSide) const;
};

/// Waits for the back end, unless the noise is known.
[[nodiscard]] StereoPhoto makeStereoPhoto(Backend& backend, const DeviceImage<Rgba8>& undistorted,
                                          const Pinhole& camera, const Rigid3f& cameraFromWorld,
                                          bool maskBlackCloth = true, std::optional<float> knownNoise = {});

/// The share of a photo's pixels that stereo matches: those that are neither transparent nor black cloth.
[[nodiscard]] double unmaskedShare(const Image<Rgba8>& photo, bool maskBlackCloth);

}  // namespace maquette
