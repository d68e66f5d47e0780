#pragma once

#include "core/base/depth_map.h"
#include "core/base/wide.h"

namespace maquette {

/// What stereo knows about a pixel besides its depth.
template <class Byte, class SignedByte>
struct alignas(maxOf<std::size_t>(4, alignof(Byte))) PixelDetailOf {
    using Real = RealOf<Byte>;
    using Mask = MaskOf<Byte>;
    static constexpr int kUnknownSpread = 255;
    static constexpr float kSpreadScale = 64, kNormalScale = 90, kAngleScale = 250;
    static constexpr int kCoarseBit = 128;

    SignedByte normalU = 0, normalV = 0;  ///< A stereographic projection, good to half a degree.
    /// One bit for each source photo that the match used. In a filtered map, `angle` and `coarse` instead.
    Byte views = 0;
    Byte spread = kUnknownSpread;

    /// In the camera's frame, facing it.
    MAQUETTE_HD Vec3<Real> normal() const {
        const Real u = Real(normalU) * (1 / kNormalScale), v = Real(normalV) * (1 / kNormalScale);
        const Real scale = 2 / (1 + u * u + v * v);
        return {u * scale, v * scale, 1 - scale};
    }
    MAQUETTE_HD void setNormal(Vec3<Real> unit) {
        const Real scale = kNormalScale / maxOf(1 - unit.z, 0.01f);
        const auto quantise = [](Real value) { return SignedByte(rounded(clampTo(value, -127.0f, 127.0f))); };
        normalU = quantise(unit.x * scale);
        normalV = quantise(unit.y * scale);
    }

    /// False for a depth that is only a guess.
    MAQUETTE_HD Mask measured() const { return spread != kUnknownSpread; }
    /// The depth's standard deviation, as a shift in the source photos.
    MAQUETTE_HD Real spreadPx() const { return Real(spread) * (1 / kSpreadScale); }
    MAQUETTE_HD void setSpreadPx(Real pixels) {
        spread = Byte(minOf(pixels * kSpreadScale + 1, float(kUnknownSpread)));
    }

    /// Between this photo and its sources, in radians. A shift of one pixel is `1 / angle` pixels of depth.
    MAQUETTE_HD Real angle() const { return Real(maxOf(views & (kCoarseBit - 1), 1)) * (1 / kAngleScale); }
    /// Whether the depth comes from a coarser scale, measured or guessed, and so lacks a pixel's detail.
    MAQUETTE_HD Mask coarse() const { return views >= kCoarseBit; }
    MAQUETTE_HD void setAngle(Real radians, bool isCoarse = false) {
        views = Byte(IntOf<Byte>(minOf(radians * kAngleScale + 0.5f, float(kCoarseBit - 1))) +
                     (isCoarse ? kCoarseBit : 0));
    }
};
using PixelDetail = PixelDetailOf<std::uint8_t, std::int8_t>;
/// In lanes each byte is a whole number, and kernels read and write the bits of all four.
template <class Real>
using DetailIn =
    std::conditional_t<std::is_same_v<Real, float>, PixelDetail, PixelDetailOf<IntOf<Real>, IntOf<Real>>>;

MAQUETTE_HD PixelDetail unpackedDetail(PixelDetail detail) {
    return detail;
}
MAQUETTE_HD PixelDetail packedDetail(PixelDetail detail) {
    return detail;
}
template <class T>
DetailIn<Wide<T>> unpackedDetail(const Wide<T>& bits) {
    using Int = IntOf<Wide<T>>;
    return {Int(bits << 24) >> 24, Int(bits << 16) >> 24, Int(bits >> 16 & 0xff), Int(bits >> 24)};
}
template <class Int>
BitsOf<Int> packedDetail(const PixelDetailOf<Int, Int>& detail) {
    const auto byte = [](const Int& value) { return BitsOf<Int>(value & 0xff); };
    return byte(detail.normalU) | byte(detail.normalV) << 8 | byte(detail.views) << 16 |
           byte(detail.spread) << 24;
}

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
