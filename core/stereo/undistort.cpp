#include "core/stereo/undistort.h"

#include "core/base/launch.h"
#include "core/stereo/undistort_kernel.h"

namespace maquette {

int longestSideFor(Quality quality) {
    return 800 << static_cast<int>(quality);
}

Pinhole undistortedCamera(const Lensd& lens, int longestSide) {
    const double scale = minOf(1.0, double(longestSide) / maxOf(lens.width, lens.height));
    const auto scaled = [scale](int side) { return maxOf(2, int(std::lround(side * scale))); };
    const Lensf small = lens.resized(scaled(lens.width), scaled(lens.height)).as<float>();
    return {small.fx, small.fy, small.cx, small.cy, small.width, small.height};
}

DeviceImage<Rgba8> undistort(Backend& backend, const DeviceImage<Rgba8>& photo, const Lensd& lens,
                             const Pinhole& camera) {
    const Lensf fitted = lens.resized(photo.width, photo.height).as<float>();
    const Vec2f reach = highest(Vec2f{fitted.fx / camera.fx, fitted.fy / camera.fy}, Vec2f{1, 1}) * 0.5f;
    DeviceImage<Rgba8> result(backend, camera.width, camera.height);
    forEachPixel(backend, camera.width, camera.height,
                 stereo::Undistort{photo.view(), fitted, camera, reach, result.view()});
    return result;
}

}  // namespace maquette
