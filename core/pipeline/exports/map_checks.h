#pragma once

#include "core/project/project.h"

namespace maquette {

/// Refuses an absurd `map.pixel_size` before anything is computed, if GPS or control points tell the site's
/// size. The stage `elevation` checks it again.
void checkPixelSizeEarly(const Project& project);

/// Throws `bad_edit`: the boundary leaves nothing of the map to write there.
[[noreturn]] void refuseBoundary(const std::filesystem::path& path);

}  // namespace maquette
