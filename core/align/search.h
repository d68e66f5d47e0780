#pragma once

#include "core/align/scan.h"
#include "core/base/rigid.h"

namespace maquette::align {

/// A few distinct guesses at target-from-source, each good to about a cell, the best supported first. The
/// seed chooses which matches are put to the vote.
[[nodiscard]] std::vector<Rigid3d> searchPoses(Backend& backend, const Scan& source, const Scan& target,
                                               float cell, int most, int seed);

}  // namespace maquette::align
