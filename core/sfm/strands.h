#pragma once

#include "core/sfm/scene.h"

namespace maquette::sfm {

/// The sample of a scene's sightings that an adjustment takes. Its work grows with the square of a track's
/// length, so a long one is dealt out into strands, each from end to end and with a point of its own.
struct Strands {
    std::vector<int> tracks;     ///< For each strand.
    std::vector<int> starts{0};  ///< Of each strand's sightings, and the end.
    std::vector<int> sightings;
};

/// Takes strands, those of the longest tracks first, that land in a part of some photo that is still short of
/// points, or whose first and last photos few yet join: a weak link in the capture has only short tracks.
/// Unless `moving` is empty, only the points of those photos count.
[[nodiscard]] Strands drawStrands(const Scene& scene, int pointsPerPhoto,
                                  const std::vector<int>& moving = {});

}  // namespace maquette::sfm
