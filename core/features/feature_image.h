#pragma once

#include <cmath>

#include "core/base/image_view.h"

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
    MAQUETTE_HD float grey(int x, int y) const {
        if (colors_.data == nullptr) return floats_.data != nullptr ? floats_(x, y) : float(bytes_(x, y));
        const Rgba8 pixel = colors_(x, y);
        return float(9798 * pixel.r + 19235 * pixel.g + 3735 * pixel.b) * 0x1p-15f;
    }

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

    MAQUETTE_HD void operator()(int x, int y) const {
        const float value = image.grey(x, y);
        grey(x, y) = round ? std::floor(value + 0.5f) : value;
    }
};

}  // namespace maquette
