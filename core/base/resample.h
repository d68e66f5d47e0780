#pragma once

#include "core/base/backend.h"
#include "core/base/image_view.h"

// Views are in the back end's memory and may have any strides. Source and target cover the same area, so
// positions scale by the ratio of the sizes. Grey runs from 0 to 255.
namespace maquette {

/// Each target pixel is the mean of the area that it covers. It is masked if half of that area is.
void resizeByArea(Backend& backend, ImageView<const Rgba8> source, ImageView<Rgba8> target);
void resizeByArea(Backend& backend, ImageView<const float> source, ImageView<float> target);

/// Also resizes by area if the sizes differ.
void toGrey(Backend& backend, ImageView<const Rgba8> source, ImageView<float> target);
void toGrey(Backend& backend, ImageView<const Rgba8> source, ImageView<std::uint8_t> target);

}  // namespace maquette
