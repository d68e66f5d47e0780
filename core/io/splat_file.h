#pragma once

#include <filesystem>

#include "core/base/splat.h"

namespace maquette {

/// Throws the Error `unknown_format` unless the name ends with .ply or .spz.
void checkSplatOutput(const std::filesystem::path& path);

/// Writes the PLY of 3D Gaussian Splatting, or SPZ of version 3, by extension, whole or not at all. The
/// coordinates are written as they are.
void writeSplats(const std::filesystem::path& path, const SplatList& list);

}  // namespace maquette
