#pragma once

#include <string_view>

#include "core/base/photo_info.h"

namespace maquette {

inline constexpr std::size_t kLongestXmp = 1 << 20;

/// Adds what an XMP packet says to `info`, after `applyExif`. A packet that is damaged counts as far as it
/// can be read, and one that is longer than `kLongestXmp` that far. Implausible entries are left out.
void applyXmp(std::string_view packet, PhotoInfo& info);

}  // namespace maquette
