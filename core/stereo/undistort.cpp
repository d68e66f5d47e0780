#include "core/stereo/undistort.h"

#include "core/base/lens_forms.h"
#include "core/base/wide_memory.h"
#include "core/stereo/undistort_kernel.h"

namespace maquette {

int longestSideFor(Quality quality) {
    return 800 << static_cast<int>(quality);
}

Lensd lensOf(const Pinhole& camera) {
    return {.fx = camera.fx,
            .fy = camera.fy,
            .cx = camera.cx,
            .cy = camera.cy,
            .width = camera.width,
            .height = camera.height};
}

Pinhole undistortedCamera(const Lensd& lens, int longestSide) {
    return pinholeOf(shrunkTo(lens, longestSide));
}

Pinhole centredPinhole(const Lensd& lens) {
    constexpr double kMaxTangent = 17.5;  // 87° from the axis.
    constexpr int kSteps = 32;
    Vec2d half{kMaxTangent, kMaxTangent};
    for (int i = 0; i <= kSteps; ++i) {
        const Vec2d along{double(lens.width) * i / kSteps, double(lens.height) * i / kSteps};
        half = lowest(half, Vec2d{-lens.unproject({0, along.y}).x, -lens.unproject({along.x, 0}).y});
        half = lowest(half, Vec2d{lens.unproject({double(lens.width), along.y}).x,
                                  lens.unproject({along.x, double(lens.height)}).y});
    }
    const auto side = [](double length) { return maxOf(2, int(2 * length + 1e-3)); };
    const int width = side(half.x * lens.fx), height = side(half.y * lens.fy);
    return {float(lens.fx), float(lens.fy), float(width) / 2, float(height) / 2, width, height};
}

DeviceImage<Rgba8> undistort(Backend& backend, const DeviceImage<Rgba8>& photo, const Lensd& lens,
                             const Pinhole& camera) {
    const Lensf fitted = lens.resized(photo.width, photo.height).as<float>();
    const Vec2f reach = highest(Vec2f{fitted.fx / camera.fx, fitted.fy / camera.fy}, Vec2f{1, 1}) * 0.5f;
    DeviceImage<Rgba8> result(backend, camera.width, camera.height);
    forEachPixelWide(backend, camera.width, camera.height,
                     stereo::Undistort{photo.view(), fitted, camera, reach, result.view()});
    return result;
}

}  // namespace maquette
