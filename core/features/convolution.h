#pragma once

#include "core/base/backend.h"
#include "core/base/image_view.h"

// Linear filters on views of the back end's memory, with any strides. Source and target have one size and do
// not overlap. The source is mirrored about its own outermost pixels, so nothing outside a view is read and a
// region gives the same bits as a packed copy of it. `Pixel` is `std::uint8_t` or `float`.
namespace maquette {

/// The weights of a one-dimensional filter: `weights[radius + d]` multiplies the pixel at offset d.
struct Taps {
    static constexpr int kMaxRadius = 16;
    int radius = 0;
    float weights[2 * kMaxRadius + 1] = {1};
};

/// They add up to 1. The default radius is 3.3 deviations, or as much as `Taps` holds.
[[nodiscard]] Taps gaussianTaps(float sigma, int radius = -1);
/// They add up to 1.
[[nodiscard]] Taps boxTaps(int radius);

template <class Pixel>
void convolveSeparable(Backend& backend, ImageView<const Pixel> source, const Taps& alongX,
                       const Taps& alongY, ImageView<float> target);

/// `weights` may have any size; its pixel (width / 2, height / 2) lies on the target pixel. As is usual for
/// images, it is not flipped.
template <class Pixel>
void convolve(Backend& backend, ImageView<const Pixel> source, ImageView<const float> weights,
              ImageView<float> target);

}  // namespace maquette
