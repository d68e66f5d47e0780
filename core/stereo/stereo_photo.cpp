#include "core/stereo/stereo_photo.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/stereo/noise.h"
#include "core/stereo/pyramid_kernels.h"

namespace maquette {
namespace {

constexpr int kShortestLongSide = 90;     ///< Ten windows across.
constexpr std::size_t kFewestLevels = 3;  ///< One for each matching pass.

/// An odd side gains half a pixel, so that a coarse pixel always covers exactly two fine ones.
Pinhole halved(const Pinhole& camera) {
    const auto half = [](int side) { return maxOf(2, ceilDiv(side, 2)); };
    return {camera.fx / 2, camera.fy / 2,      camera.cx / 2,
            camera.cy / 2, half(camera.width), half(camera.height)};
}

StereoPhoto::Level emptyLevel(Backend& backend, const Pinhole& camera) {
    return {camera, {backend, camera.width, camera.height}, {backend, camera.width, camera.height}};
}

void makeTexels(Backend& backend, ImageView<const Rgba8> photo, bool maskBlackCloth,
                ImageView<stereo::Texel> texels) {
    using stereo::SumBlackFrame, stereo::SumBrightness;
    Buffer<SumBrightness::Sum> brightness(backend, 1);
    Buffer<SumBlackFrame::Sum> frame(backend, 1);
    sumOver(backend, SumBrightness::kCount, SumBrightness{photo}, brightness.span());
    sumOver(backend, maskBlackCloth ? SumBlackFrame::kCount : 0, SumBlackFrame{photo, brightness},
            frame.span());
    forEachPixel(backend, photo.width, photo.height, stereo::MakeTexels{photo, brightness, frame, texels});
}

}  // namespace

std::size_t StereoPhoto::bytes() const {
    std::size_t total = 0;
    for (const Level& level : levels) total += level.texels.pixels.bytes() + level.pairs.pixels.bytes();
    return total;
}

int StereoPhoto::levelWithin(int longestSide) const {
    const auto fits = [&](const Level& level) {
        return maxOf(level.camera.width, level.camera.height) <= longestSide;
    };
    return int(std::find_if(levels.begin(), levels.end() - 1, fits) - levels.begin());
}

StereoPhoto makeStereoPhoto(Backend& backend, const DeviceImage<Rgba8>& undistorted, const Pinhole& camera,
                            const Rigid3f& cameraFromWorld, bool maskBlackCloth,
                            std::optional<float> knownNoise) {
    std::vector<StereoPhoto::Level> levels;
    levels.push_back(emptyLevel(backend, camera));
    makeTexels(backend, undistorted.view(), maskBlackCloth, levels[0].texels.view());
    for (Pinhole next = halved(camera);
         levels.size() < kFewestLevels || maxOf(next.width, next.height) >= kShortestLongSide;
         next = halved(next)) {
        StereoPhoto::Level level = emptyLevel(backend, next);
        forEachPixel(backend, next.width, next.height,
                     stereo::HalveTexels{levels.back().texels.view(), level.texels.view()});
        levels.push_back(std::move(level));
    }
    for (StereoPhoto::Level& level : levels)
        forEachPixel(backend, level.camera.width, level.camera.height,
                     stereo::PairLuma{level.texels.view(), level.pairs.view()});
    const float noise = knownNoise ? *knownNoise : stereo::noiseOf(backend, levels[0].texels.view());
    return {cameraFromWorld, std::move(levels), noise};
}

double unmaskedShare(const Image<Rgba8>& photo, bool maskBlackCloth) {
    using stereo::SumBlackFrame, stereo::SumBrightness;
    SumBrightness::Sum brightness;
    SumBlackFrame::Sum frame;
    for (int i = 0; i < SumBrightness::kCount; ++i) SumBrightness{photo.view()}(i, brightness);
    for (int i = 0; maskBlackCloth && i < SumBlackFrame::kCount; ++i)
        SumBlackFrame{photo.view(), {&brightness, 1}}(i, frame);
    Image<stereo::Texel> texels(photo.width, photo.height);
    const stereo::MakeTexels make{photo.view(), {&brightness, 1}, {&frame, 1}, texels.view()};
    for (int y = 0; y < photo.height; ++y)
        for (int x = 0; x < photo.width; ++x) make(x, y);
    return 1 - double(std::ranges::count(texels.pixels, 0)) / double(texels.pixels.size());
}

}  // namespace maquette
