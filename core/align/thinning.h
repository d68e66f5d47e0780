#pragma once

#include <optional>

#include "core/base/geometry.h"

namespace maquette::align {

/// Enough to tell the median of any number of points.
inline constexpr int kMedianSamples = 4096;

/// The points of one scan, about their middle.
struct ScanPoints {
    Vec3d middle;  ///< In the file's coordinates.
    std::vector<Vec3f> positions;
    std::vector<Vec3f> normals;  ///< From the file or its faces; may be empty.
    std::vector<Rgba8> colors;   ///< May be empty.
    std::optional<Vec3f> viewpoint;
};

/// Drops repeated points. A large pile of them is how scanners write "no return", and marks the sensor.
/// A mesh with few vertices gets more points on its faces.
[[nodiscard]] ScanPoints pointsOf(const Geometry& geometry, const std::optional<Vec3d>& viewpoint = {});

/// The mean of the points in each cell of a grid.
struct Thinned {
    std::vector<Vec3f> positions, normals;
    std::vector<float> counts;
    std::vector<int> cellOfPoint;
};
[[nodiscard]] Thinned thin(const std::vector<Vec3f>& positions, const std::vector<Vec3f>& normals,
                           float cell);

/// The size of cell of which the surface fills about `wanted`, or fewer if the points are few. 0 if the
/// points have no extent.
[[nodiscard]] float cellSizeFor(const std::vector<Vec3f>& positions, int wanted);

/// Drops points that are alone in their cell, if most cells are well filled.
void dropStrays(ScanPoints& scan, float cell);

}  // namespace maquette::align
