#pragma once

#include <filesystem>

#include "core/bundle/problem.h"

// The text format of "Bundle Adjustment in the Large". Its cameras look along -z with y up, so reading turns
// them half round about x and negates each pixel's y; writing turns them back.
namespace maquette {

/// Each camera gets a radial lens of its own, centred on (0, 0), with nothing free.
/// Throws the Errors `unreadable` and `bad_bal`.
[[nodiscard]] BundleProblem readBal(const std::filesystem::path& path);

/// Of each lens it keeps fx, k1 and k2. The format has no principal point, so that is taken off the pixels.
void writeBal(const std::filesystem::path& path, const BundleProblem& problem);

}  // namespace maquette
