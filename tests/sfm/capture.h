#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/sfm/sfm.h"

// Keypoints and matches made straight from known points and cameras, with no images in between.
namespace maquette::test {

struct Shot {
    Rigid3d cameraFromWorld;
    int lens = 0;
};

struct Capture {
    std::vector<Lensd> lenses;
    std::vector<Shot> shots;
    std::vector<Vec3d> points;
    float noisePx = 0.3f;
    float falseMatchShare = 0.02f;
    double maxViewAngle = radians(50.0);  ///< A point matches only between photos that see it alike.
    double maxTangent = 1.1;              ///< Of the angle from the axis at which a photo sees a point.
};

[[nodiscard]] Lensd testLens(double focalPx, double k1 = 0);
[[nodiscard]] Vec3d randomVector(Random& random, Vec3f halfSize);
[[nodiscard]] std::vector<Vec3d> pointsInBox(int count, Vec3d centre, Vec3f halfSize);

/// A box of points with half sides of 1, and an arc of cameras that look at it from about `distance`.
[[nodiscard]] Capture orbit(int photoCount, const Lensd& lens, double distance = 4);
/// Rows of cameras that look down on ground that is all but flat.
[[nodiscard]] Capture survey(int rows, int columns, const Lensd& lens);
/// Cameras that walk forward between two walls.
[[nodiscard]] Capture walk(int photoCount, const Lensd& lens);

/// Every lens is guessed as unknown.
[[nodiscard]] SfmInput inputOf(const Capture& capture);

/// The mean distance of the placed cameras from the true ones after a similarity fit, as a share of the mean
/// distance between true cameras and their centroid.
[[nodiscard]] double cameraError(const SparseModel& model, const Capture& capture);

}  // namespace maquette::test
