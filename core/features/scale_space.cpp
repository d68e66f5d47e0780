#include "core/features/scale_space.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/base/resample.h"
#include "core/features/convolution.h"

namespace maquette {
namespace {

constexpr int kSmallestSide = 24;
constexpr float kCameraBlur = 0.5f;  ///< What a sharp photo is taken to have already, in its pixels.

void blur(Backend& backend, ImageView<const float> source, float from, float to, ImageView<float> target) {
    const Taps taps = gaussianTaps(std::sqrt(square(to) - square(from)));
    convolveSeparable(backend, source, taps, taps, target);
}

}  // namespace

ScaleSpace::ScaleSpace(Backend& backend, ImageView<const float> grey, int maxSide, bool mayDouble)
    : backend_(backend), grey_(grey) {
    const int longSide = std::max(grey.width, grey.height);
    const double zoom = mayDouble && 2 * longSide <= maxSide ? 2 : std::min(1.0, double(maxSide) / longSide);
    int width = std::max(1, int(std::lround(grey.width * zoom)));
    int height = std::max(1, int(std::lround(grey.height * zoom)));
    view_.firstSpacing = {float(grey.width) / float(width), float(grey.height) / float(height)};
    std::size_t size = 0;
    do {
        view_.octaves[view_.octaveCount++] = {width, height, size};
        size += std::size_t(width) * height * ScaleSpaceView::kLevels;
        width = (width + 1) / 2;
        height = (height + 1) / 2;
    } while (std::min(width, height) >= kSmallestSide && view_.octaveCount < ScaleSpaceView::kMaxOctaves);
    pixels_ = Buffer<float>(backend, size);
    view_.pixels = pixels_.span().data;
}

void ScaleSpace::buildFirstLevel() {
    const ImageView<float> first = view_.level(0, 0), resized = view_.level(0, 1);
    const bool doubled = first.width > grey_.width, sameSize = view_.firstSpacing == Vec2f{1, 1};
    if (doubled)
        forEachPixel(backend_, first.width, first.height, Interpolate{grey_, view_.firstSpacing, resized});
    else if (!sameSize)
        resizeByArea(backend_, grey_, resized);
    blur(backend_, sameSize ? grey_ : ImageView<const float>(resized),
         doubled ? 2 * kCameraBlur : kCameraBlur, ScaleSpaceView::kFirstBlur, first);
}

void ScaleSpace::buildThrough(int octave) {
    for (; builtOctaves_ <= octave; ++builtOctaves_) {
        const auto level = [&](int index) { return view_.level(builtOctaves_, index); };
        if (builtOctaves_ == 0) {
            buildFirstLevel();
        } else {
            const ImageView<float> finer = view_.level(builtOctaves_ - 1, ScaleSpaceView::kLevelsPerDoubling);
            const ImageView<const float> everySecond{finer.data, level(0).width, level(0).height,
                                                     2 * finer.rowPitch, 2};
            resizeByArea(backend_, everySecond, level(0));
        }
        for (int index = 1; index < ScaleSpaceView::kLevels; ++index)
            blur(backend_, level(index - 1), ScaleSpaceView::blurOf(float(index - 1)),
                 ScaleSpaceView::blurOf(float(index)), level(index));
    }
}

}  // namespace maquette
