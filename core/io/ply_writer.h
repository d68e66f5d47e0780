#pragma once

#include <filesystem>

#include "core/base/geometry.h"

namespace maquette {

/// Binary little-endian. Positions are floats, or doubles where the origin is so far off that floats
/// would lose detail.
void writePly(const std::filesystem::path& path, const Geometry& geometry);

}  // namespace maquette
