#pragma once

#include <vector>

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// Which of a lens's numbers may change. Those that its model lacks never do.
struct LensFreedom {
    bool focal = false;   ///< fx and fy, which keep their ratio unless `aspect` is free too.
    bool aspect = false;  ///< fy by itself, in the models with two focal lengths.
    bool principal = false;
    bool k1 = false;
    bool k2 = false;
    bool higher = false;  ///< p1 and p2, or a fisheye's k3 and k4.
    /// Of a lens that rolls, which has neither `aspect` nor `higher`. Of one that travels it is the readout,
    /// which displaces only `aspect`.
    bool spin = false;
};

/// One standard deviation for each group of a lens's numbers.
struct LensDeviation {
    double focalPx = 0;
    double principalPx = 0;
    double k1 = 0;
    double k2 = 0;
    double higher = 0;
    double spin = 0;
};

struct BundleLens {
    Lensd lens;
    LensFreedom free;
    /// Each free number with a deviation above zero adds ((value - prior) / deviation)² / 2 to the cost.
    Lensd prior;
    LensDeviation priorDeviation;
    /// Lenses of one family, which is the index of any lens, take the same steps, but for the numbers in
    /// `own`. They must agree in their model and in what is free and own.
    int family = -1;
    LensFreedom own;
};

struct BundleCamera {
    Rigid3d cameraFromWorld;
    int lens = 0;  ///< Cameras with the same index share their intrinsics.
    bool held = false;
};

struct BundleObservation {
    int camera = 0;
    int point = 0;
    Vec2d pixel;
    float weight = 1;  ///< One over the pixel's deviation. It scales the error before the loss does.
};

/// Draws a camera's centre or a point towards a position. A deviation of zero leaves that axis free.
struct PositionPrior {
    int index = 0;
    Vec3d position;
    Vec3d deviation;
};

/// Lenses, poses and points, and the pixels that tie them, in any order. Whatever no observation touches
/// comes back unchanged. The cost is half the sum of squared pixel errors, plus the priors.
struct BundleProblem {
    std::vector<BundleLens> lenses;
    std::vector<BundleCamera> cameras;
    std::vector<Vec3d> points;
    std::vector<BundleObservation> observations;
    std::vector<int> heldPoints;
    std::vector<PositionPrior> cameraPriors;   ///< At most one for each camera.
    std::vector<PositionPrior> controlPoints;  ///< At most one for each point.
};

}  // namespace maquette
