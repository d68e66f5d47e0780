#pragma once

#include <filesystem>

#include "core/base/geometry.h"
#include "core/base/length_unit.h"

namespace maquette {

/// Writes one closed mesh as a 3MF package, whole or not at all, with its vertices' colours unless they are
/// all the same. The unit says what its positions count.
void write3mf(const std::filesystem::path& path, const Geometry& solid, const LengthUnit& unit);

}  // namespace maquette
