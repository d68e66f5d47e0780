#include "core/icp/depth_pyramid.h"

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/icp/depth_pyramid_kernels.h"

namespace maquette::icp {
namespace {

/// Four of this byte are a float of about -8.8e10.
constexpr std::uint8_t kNoGreyByte = 0xd1;

/// Normals span about the same angle at every resolution, so that noise tilts them alike.
int normalReach(const Pinhole& camera) {
    constexpr float kReachesPerRadian = 160;
    constexpr int kMostPixels = 6;
    return clampTo(int(std::lround(camera.fx / kReachesPerRadian)), 1, kMostPixels);
}

}  // namespace

DepthPyramid::DepthPyramid(Backend& backend, const Pinhole& camera)
    : backend_(&backend), scratch_(backend, std::size_t(camera.width) * camera.height) {
    require(minOf(camera.width, camera.height) >= 16, "a depth image has at least 16 pixels a side");
    scratch_.fillBytes(0);
    Pinhole lens = camera;
    for (Level& level : levels_) {
        const std::size_t count = std::size_t(lens.width) * lens.height;
        level = {lens, {backend, count}, {backend, count}, {backend, count}};
        level.depth.fillBytes(0);
        level.grey.fillBytes(kNoGreyByte);
        lens = {lens.fx / 2, lens.fy / 2, lens.cx / 2, lens.cy / 2, lens.width / 2, lens.height / 2};
    }
}

void DepthPyramid::build(Span<const float> depth, Span<const Rgba8> color) {
    Backend& backend = *backend_;
    Level& full = levels_[0];
    const int width = full.camera.width, count = full.depth.count();
    float* const scratch = scratch_.span().data;
    // The second pass reads only what the first wrote, so no earlier frame shows through.
    const int first = kFilterRadius, second = first + kFilterRadius * width;
    forEach(backend, count - 2 * first, SmoothDepth{depth.data + first, scratch + first, 1});
    forEach(backend, count - 2 * second,
            SmoothDepth{scratch + second, full.depth.span().data + second, width});
    if (color.empty()) {
        full.grey.fillBytes(kNoGreyByte);
    } else {
        const int margin = width + 1;
        forEach(backend, count, LoadGrey{color, scratch});
        forEach(backend, count - 2 * margin,
                SmoothGrey{scratch + margin, full.grey.span().data + margin, width});
    }
    for (int index = 0; index < kPyramidLevels; ++index) {
        Level& level = levels_[index];
        float *const levelDepth = level.depth.span().data, *const levelGrey = level.grey.span().data;
        if (index > 0) {
            const Level& finer = levels_[index - 1];
            forEachPixel(backend, level.camera.width, level.camera.height,
                         HalveLevel{finer.depth.span().data, finer.grey.span().data, finer.camera.width,
                                    levelDepth, levelGrey});
        }
        const int reach = normalReach(level.camera);
        forEachPixel(backend, level.camera.width, level.camera.height,
                     MakeTexels{level.camera, levelDepth, levelGrey, reach,
                                maxOf(reach, kFilterRadius >> index), level.texels.span().data});
    }
}

Image<Texel<float>> DepthPyramid::download(int index) const {
    Image<Texel<float>> image(levels_[index].camera.width, levels_[index].camera.height);
    image.pixels = levels_[index].texels.download();
    return image;
}

}  // namespace maquette::icp
