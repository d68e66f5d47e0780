#pragma once

#include <filesystem>

#include "core/base/lens.h"

namespace maquette {

struct IntrinsicsFile {
    Pinhole camera;            ///< With pixel centres at halves. Its size is 0 if the file states none.
    double unitsPerMetre = 0;  ///< Of the depth images; 0 if the file does not say.
};

/// Reads a camera matrix as text (3×3, 3×4, 4×4, numbers with labels, or just fx fy cx cy) or as Open3D's or
/// RealSense's JSON. All of these have pixel centres at whole numbers. Throws `unreadable` or
/// `bad_intrinsics`.
[[nodiscard]] IntrinsicsFile readIntrinsics(const std::filesystem::path& path);

}  // namespace maquette
