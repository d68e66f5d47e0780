#pragma once

#include <cstdint>
#include <vector>

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette::sfm {

/// A known point, and where a photo shows it.
struct Landmark {
    Vec3d position;
    Vec2d pixel;
};

struct AbsolutePoseOptions {
    double maxErrorPx = 4;
    bool findFocal = false;  ///< Also searches focal lengths from a third of the lens's to three times it.
    int maxTrials = 3000;
    std::uint32_t seed = 0;
};

struct AbsolutePose {
    Rigid3d cameraFromWorld;
    Lensd lens;
    int inlierCount = 0;
    double score = 0;  ///< The inliers, each less its squared error as a share of the largest allowed.
};

/// RANSAC on three points at a time, which refines each new best pose on its inliers.
[[nodiscard]] AbsolutePose estimateAbsolutePose(const std::vector<Landmark>& landmarks, const Lensd& lens,
                                                const AbsolutePoseOptions& options);

[[nodiscard]] inline Lensd zoomed(Lensd lens, double factor) {
    lens.fx *= factor;
    lens.fy *= factor;
    return lens;
}

}  // namespace maquette::sfm
