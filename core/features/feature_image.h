#pragma once

#include <cmath>

#include "core/base/wide.h"

namespace maquette {

/// What features are found in: a view of the back end's memory with any strides, in colour or in grey from 0
/// to 255. It is the only way to the caller's pixels, and it reads none outside the view.
class FeatureImage {
public:
    template <class Pixel>
    FeatureImage(ImageView<Pixel> view) : width_(view.width), height_(view.height) {
        if constexpr (std::is_same_v<const Pixel, const Rgba8>)
            colors_ = view;
        else if constexpr (std::is_same_v<const Pixel, const float>)
            floats_ = view;
        else
            bytes_ = view;
    }

    MAQUETTE_HD int width() const { return width_; }
    MAQUETTE_HD int height() const { return height_; }
    MAQUETTE_HD bool isColor() const { return colors_.data != nullptr; }

    /// Rec. 601's weights in 15 bits. The sum is exact, so a grey photo stored in colour keeps its values.
    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD Real grey(Pixels at) const {
        if (colors_.data == nullptr)
            return floats_.data != nullptr ? at.read(floats_) : Real(IntOf<Real>(at.read(bytes_)));
        return dot(toFloats(at.read(colors_)), Vec3<Real>{9798, 19235, 3735}) * 0x1p-15f;
    }
    MAQUETTE_HD float grey(int x, int y) const { return grey(OnePixel{x, y}); }

    /// Of the nearest pixel.
    MAQUETTE_HD Rgba8 color(float x, float y) const {
        const int column = clampTo(int(x), 0, width_ - 1), row = clampTo(int(y), 0, height_ - 1);
        if (colors_.data != nullptr) return colors_(column, row);
        const auto value = std::uint8_t(clampTo(grey(column, row), 0.0f, 255.0f));
        return {value, value, value, 255};
    }

private:
    int width_, height_;
    ImageView<const Rgba8> colors_;
    ImageView<const float> floats_;
    ImageView<const std::uint8_t> bytes_;
};

struct LoadGrey {
    FeatureImage image;
    bool round;  ///< The classic detectors are defined on 8-bit grey.
    ImageView<float> grey;

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels>
    MAQUETTE_HD void run(Pixels at) const {
        const auto value = image.grey(at);
        at.write(grey, round ? roundedDown(value + 0.5f) : value);
    }
};

}  // namespace maquette
