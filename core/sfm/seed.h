#pragma once

#include <vector>

#include "core/sfm/scene.h"

namespace maquette::sfm {

struct SeedChoice {
    int pair = -1;               ///< Index into the input's pairs; -1 if none will do.
    bool lacksBaseline = false;  ///< Some pairs had matches enough, but were all taken from one spot.
};

/// Among the `eligible` pairs, finds one with many matches whose rays meet at a good angle.
[[nodiscard]] SeedChoice chooseSeed(const Scene& scene, const SfmInput& input, std::vector<int> eligible,
                                    const SfmOptions& options);

/// Places the two photos in an empty scene. Two photos often leave the focal length open, and fit two poses;
/// the choice goes to the one under which a third photo fits best.
void plantSeed(Scene& scene, const SfmInput& input, const PhotoPair& pair, const SfmOptions& options);

}  // namespace maquette::sfm
