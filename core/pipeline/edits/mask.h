#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// "mask": the photo and the hash of its mask, which this saves in the project. Dark pixels are ignored by
/// every stage. It has the photo's shape as the sensor stored it, at any size; an empty one clears the mask.
[[nodiscard]] Edit maskEdit(const Project& project, const std::string& name, const Image<std::uint8_t>& mask);
/// The same from an image file, which may also be upright, and may mask by its alpha.
[[nodiscard]] Edit maskEdit(const Project& project, const std::string& name,
                            const std::filesystem::path& file);

}  // namespace maquette
