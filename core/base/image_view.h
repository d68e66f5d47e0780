#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/base/portable.h"

namespace maquette {

/// An sRGB colour. In a photo, an alpha of 0 marks a pixel that is masked out.
struct alignas(4) Rgba8 {
    std::uint8_t r = 0, g = 0, b = 0, a = 255;
    bool operator==(const Rgba8&) const = default;
};

/// From 0 to 255.
MAQUETTE_HD float luma(Rgba8 color) {
    return 0.299f * float(color.r) + 0.587f * float(color.g) + 0.114f * float(color.b);
}

/// A strided window onto pixels, in host or back-end memory. Strides count elements, not bytes.
template <class T>
struct ImageView {
    T* data = nullptr;
    int width = 0, height = 0;
    std::ptrdiff_t rowPitch = 0;
    int pixelStep = 1;

    MAQUETTE_HD T& operator()(int x, int y) const { return data[y * rowPitch + x * pixelStep]; }
    MAQUETTE_HD T& clamped(int x, int y) const {
        return (*this)(clampTo(x, 0, width - 1), clampTo(y, 0, height - 1));
    }
    MAQUETTE_HD bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
    MAQUETTE_HD bool empty() const { return width == 0 || height == 0; }
    MAQUETTE_HD ImageView region(int x, int y, int regionWidth, int regionHeight) const {
        return {&(*this)(x, y), regionWidth, regionHeight, rowPitch, pixelStep};
    }

    template <class U, class = std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>>>
    MAQUETTE_HD operator ImageView<U>() const {
        return {data, width, height, rowPitch, pixelStep};
    }
};

/// Interpolates a grey image at a position whose pixel centres lie at halves; the border repeats.
template <class T>
MAQUETTE_HD float sampleBilinear(const ImageView<T>& image, float x, float y) {
    const float u = clampTo(x - 0.5f, 0.0f, float(image.width - 1));
    const float v = clampTo(y - 0.5f, 0.0f, float(image.height - 1));
    const int x0 = int(u), y0 = int(v), x1 = minOf(x0 + 1, image.width - 1),
              y1 = minOf(y0 + 1, image.height - 1);
    const float s = u - float(x0), t = v - float(y0);
    const float top = float(image(x0, y0)) * (1 - s) + float(image(x1, y0)) * s;
    const float bottom = float(image(x0, y1)) * (1 - s) + float(image(x1, y1)) * s;
    return top * (1 - t) + bottom * t;
}

}  // namespace maquette
