#pragma once

#include "core/base/geometry.h"
#include "core/base/mat.h"

namespace maquette::proximity {

/// A cloud that stands for the shape: `count` points spread evenly over a mesh's area, with their faces'
/// normals, or at most as many of a cloud's own. It has no colours.
[[nodiscard]] Geometry evenSamples(const Geometry& shape, int count);

struct Extent {
    Vec3f low, high;

    [[nodiscard]] float longestSide() const {
        return maxOf(high.x - low.x, maxOf(high.y - low.y, high.z - low.z));
    }
};
/// Requires a point.
[[nodiscard]] Extent extentOf(const std::vector<Vec3f>& points);
/// The same on the back end, of the points once they are turned.
[[nodiscard]] Extent extentOf(Backend& backend, Span<const Vec3f> points,
                              const Mat3f& turn = Mat3f::identity());

}  // namespace maquette::proximity
