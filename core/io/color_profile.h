#pragma once

#include <string>
#include <string_view>

#include "core/base/image.h"

// Maquette's colours are sRGB. Little CMS brings a photo's there.
namespace maquette {

/// Spaces that a file may name without holding their profile.
enum class NamedSpace { AdobeRgb, DisplayP3, Bt2020 };
[[nodiscard]] std::string iccProfileOf(NamedSpace space);

/// From a profile for colour or for grey; alpha stays. Pixels are left as they are if the profile is empty,
/// damaged, or as good as sRGB.
void convertToSrgb(std::string_view iccProfile, Image<Rgba8>& image);

/// The pixels hold cyan, magenta, yellow and black. False, with nothing done, unless the profile is for
/// those.
[[nodiscard]] bool convertInksToSrgb(std::string_view iccProfile, bool areInverted, Image<Rgba8>& image);

}  // namespace maquette
