#pragma once

#include "core/base/depth_map.h"
#include "core/base/shelved_image.h"
#include "core/base/wide.h"

namespace maquette {

/// An undistorted photo as refinement keeps it.
struct RefinePhoto {
    Pinhole camera;
    Rigid3f cameraFromWorld;
    KeptImage<std::uint16_t> luma;  ///< In 128ths of a grey level; 0 where the photo is masked.
    int index = -1;                 ///< The caller's number for it, which snapshots repeat.

    [[nodiscard]] std::size_t pixelCount() const { return std::size_t(camera.width) * camera.height; }
};

[[nodiscard]] RefinePhoto makeRefinePhoto(Backend& backend, const DeviceImage<Rgba8>& undistorted,
                                          const Pinhole& camera, const Rigid3f& cameraFromWorld,
                                          int index = -1);

namespace refine {

inline constexpr float kLumaScale = 128;

[[nodiscard]] RefinePhoto halved(Backend& backend, const RefinePhoto& photo);

/// A `DrawnPhoto` as kernels see it. The arrays are packed, and of the camera's size.
struct DrawnView {
    Pinhole camera;
    Rigid3f cameraFromWorld;
    const std::uint32_t* lumaPairs = nullptr;
    const float* depths = nullptr;
    const int* faces = nullptr;
};

/// A photo with the mesh drawn into it.
struct DrawnPhoto {
    DepthMap depth;  ///< Also 0 beside masks and outlines, where a pixel may show two surfaces.
    DeviceImage<int> faces;
    DeviceImage<std::uint32_t> lumaPairs;  ///< A pixel in the low half, and the one below it in the high.

    [[nodiscard]] DrawnView view() const {
        return {depth.camera, depth.cameraFromWorld, lumaPairs.view().data, depth.depth.view().data,
                faces.view().data};
    }
};

[[nodiscard]] DrawnPhoto draw(Backend& backend, const RefinePhoto& photo, Span<const Vec3f> positions,
                              Span<const Vec3i> faces);

struct MakeLuma {
    Span<const Rgba8> colors;
    Span<std::uint16_t> values;

    MAQUETTE_HD void operator()(int i) const {
        values[i] = colors[i].a == 0 ? 0 : std::uint16_t(1 + luma(colors[i]) * kLumaScale);
    }
};

struct ExpandLuma {
    Span<const std::uint16_t> values;
    Span<float> greys;

    MAQUETTE_HD void operator()(int i) const { greys[i] = float(values[i]) / kLumaScale; }
};

/// Filters with (1 3 3 1) in each direction.
struct HalveLuma {
    ImageView<const std::uint16_t> fine;
    ImageView<std::uint16_t> coarse;

    MAQUETTE_HD void operator()(int x, int y) const {
        int sum = 0, darkest = 1;
        for (int row = -1; row <= 2; ++row) {
            for (int column = -1; column <= 2; ++column) {
                const int value = fine.clamped(2 * x + column, 2 * y + row);
                sum += value * (row == 0 || row == 1 ? 3 : 1) * (column == 0 || column == 1 ? 3 : 1);
                darkest = minOf(darkest, value);
            }
        }
        coarse(x, y) = std::uint16_t(darkest * (sum + 32) / 64);
    }
};

struct KeepClearPixels {
    /// Depth that bends by more than this many pixel widths within one pixel is an outline.
    static constexpr float kOutlinePx = 4;
    ImageView<const std::uint16_t> luma;
    ImageView<const float> depth;
    float focalPx;
    ImageView<float> clearDepth;
    ImageView<std::uint32_t> lumaPairs;

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD void run(Pixels at) const {
        const BitsOf<Real> own = at.read(luma),
                           below = at.readBeside(luma, 0, at.y + 1 < luma.height ? 1 : 0);
        const Real z = at.read(depth);
        at.write(lumaPairs, own | below << 16);
        at.write(clearDepth, where(z > 0 && own != 0 && isClear(at, 1, 0) && isClear(at, 0, 1), z, 0.0f));
    }

    /// What lies outside the photo counts as masked.
    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD MaskOf<Real> isClear(Pixels at, int dx, int dy) const {
        const Real z = at.read(depth),
                   bend = at.readBeside(depth, -dx, -dy) + at.readBeside(depth, dx, dy) - 2 * z;
        return magnitude(bend) * focalPx < kOutlinePx * z && at.readBeside(luma, -dx, -dy) != 0 &&
               at.readBeside(luma, dx, dy) != 0;
    }
};

}  // namespace refine
}  // namespace maquette
