#pragma once

#include "core/base/depth_map.h"

namespace maquette {

/// What stereo knows about a pixel besides its depth.
struct alignas(4) PixelDetail {
    static constexpr int kUnknownSpread = 255;
    static constexpr float kSpreadScale = 64, kNormalScale = 90, kAngleScale = 250;
    static constexpr int kCoarseBit = 128;

    std::int8_t normalU = 0, normalV = 0;  ///< A stereographic projection, good to half a degree.
    /// One bit for each source photo that the match used. In a filtered map, `angle` and `coarse` instead.
    std::uint8_t views = 0;
    std::uint8_t spread = kUnknownSpread;

    /// In the camera's frame, facing it.
    MAQUETTE_HD Vec3f normal() const {
        const float u = float(normalU) * (1 / kNormalScale), v = float(normalV) * (1 / kNormalScale);
        const float scale = 2 / (1 + u * u + v * v);
        return {u * scale, v * scale, 1 - scale};
    }
    MAQUETTE_HD void setNormal(Vec3f unit) {
        const float scale = kNormalScale / maxOf(1 - unit.z, 0.01f);
        const auto quantise = [](float value) {
            return std::int8_t(std::rint(clampTo(value, -127.0f, 127.0f)));
        };
        normalU = quantise(unit.x * scale);
        normalV = quantise(unit.y * scale);
    }

    /// False for a depth that is only a guess.
    MAQUETTE_HD bool measured() const { return spread != kUnknownSpread; }
    /// The depth's standard deviation, as a shift in the source photos.
    MAQUETTE_HD float spreadPx() const { return float(spread) * (1 / kSpreadScale); }
    MAQUETTE_HD void setSpreadPx(float pixels) {
        spread = std::uint8_t(minOf(pixels * kSpreadScale + 1, float(kUnknownSpread)));
    }

    /// Between this photo and its sources, in radians. A shift of one pixel is `1 / angle` pixels of depth.
    MAQUETTE_HD float angle() const { return float(maxOf(views % kCoarseBit, 1)) * (1 / kAngleScale); }
    /// Whether the depth comes from a coarser scale, measured or guessed, and so lacks a pixel's detail.
    MAQUETTE_HD bool coarse() const { return views >= kCoarseBit; }
    MAQUETTE_HD void setAngle(float radians, bool isCoarse = false) {
        views = std::uint8_t(int(minOf(radians * kAngleScale + 0.5f, float(kCoarseBit - 1))) +
                             (isCoarse ? kCoarseBit : 0));
    }
};

/// A stereo map as kernels see it.
struct StereoView : DepthView {
    ImageView<const PixelDetail> details;
};

/// One photo's depth map with its normals. Until it has been filtered every pixel has a depth; afterwards a
/// depth below 0 marks sky.
struct StereoMap : DepthMap {
    DeviceImage<PixelDetail> details;

    StereoMap() = default;
    /// The pixels are not initialised.
    StereoMap(Backend& backend, const Pinhole& pinhole, const Rigid3f& pose)
        : DepthMap{pinhole, pose, {backend, pinhole.width, pinhole.height}},
          details(backend, pinhole.width, pinhole.height) {}

    [[nodiscard]] StereoView stereoView() const { return {view(), details.view()}; }
    [[nodiscard]] std::size_t bytes() const { return depth.pixels.bytes() + details.pixels.bytes(); }
};

}  // namespace maquette
