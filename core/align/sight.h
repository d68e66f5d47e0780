#pragma once

#include "core/base/span.h"
#include "core/base/vec.h"

namespace maquette::align {

/// How far a sensor saw in each direction, on the six faces of a cube. Empty if its place is not known.
struct Sight {
    Vec3f eye;
    int size = 0;              ///< Texels along a face.
    Span<const float> ranges;  ///< The nearest point in each texel, or 0.

    MAQUETTE_HD int texelOf(Vec3f point) const {
        const Vec3f ray = point - eye, length = highest(ray, -ray);
        const int axis = length.x >= maxOf(length.y, length.z) ? 0 : (length.y >= length.z ? 1 : 2);
        int texel = 2 * axis + (ray[axis] < 0 ? 1 : 0);
        for (int k = 1; k < 3; ++k)
            texel = texel * size +
                    clampTo(int((ray[(axis + k) % 3] / (length[axis] + 1e-30f) + 1) / 2 * float(size)), 0,
                            size - 1);
        return texel;
    }

    /// Whether the sensor's rays passed the point and went on.
    MAQUETTE_HD bool seesThrough(Vec3f point, float margin) const {
        constexpr float kRangeSlack = 1.05f;  // A texel has one range for all its directions.
        return size > 0 && kRangeSlack * norm(point - eye) + margin < ranges[texelOf(point)];
    }
};

}  // namespace maquette::align
