#pragma once

#include "core/align/scan.h"
#include "core/base/rigid.h"

namespace maquette::align {

/// A few distinct guesses at target-from-source, each good to about a cell, the best supported first. The
/// seed chooses which matches are put to the vote. `radius` is the source's.
[[nodiscard]] std::vector<Rigid3d> searchPoses(Backend& backend, const Landmarks& source,
                                               const Landmarks& target, float radius, float cell, int most,
                                               int seed);

[[nodiscard]] inline std::vector<Rigid3d> searchPoses(Backend& backend, const Scan& source,
                                                      const Scan& target, float cell, int most, int seed) {
    return searchPoses(backend, source.landmarks, target.landmarks, source.radius, cell, most, seed);
}

}  // namespace maquette::align
