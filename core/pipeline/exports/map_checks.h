#pragma once

#include "core/base/textured_mesh.h"
#include "core/pipeline/export.h"

namespace maquette {

/// Refuses an absurd `map.pixel_size` before anything is computed, if GPS or control points tell the site's
/// size. The stage `elevation` checks it again.
void checkPixelSizeEarly(const Project& project);

/// Throws `bad_edit`: the boundary leaves nothing of the map to write there.
[[noreturn]] void refuseBoundary(const std::filesystem::path& path);

/// What the project's boundary leaves of a mesh in the world; all, if it has none. Throws as
/// `refuseBoundary`.
[[nodiscard]] TexturedMesh withinBoundary(const ExportJob& job, TexturedMesh mesh);
/// The same for points: 1 for each that is left.
[[nodiscard]] std::vector<std::uint8_t> flagsWithinBoundary(const ExportJob& job,
                                                            const std::vector<Vec3f>& positions);

}  // namespace maquette
