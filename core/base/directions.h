#pragma once

#include "core/base/mat.h"

namespace maquette {

/// Between our frame, whose z is up, and that of glTF and ARKit, whose y is.
inline constexpr Mat3d kYUpFromZUp{{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
inline constexpr Mat3d kZUpFromYUp{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};

/// Some unit vector at right angles to a unit vector.
template <class T>
MAQUETTE_HD Vec3<T> squareTo(Vec3<T> direction) {
    constexpr T kNearX = T(0.6);  // Either way the two that are crossed lie over 36° apart.
    return normalized(cross(direction, std::abs(direction.x) < kNearX ? Vec3<T>{1, 0, 0} : Vec3<T>{0, 1, 0}));
}

/// One of `count` directions that are spread evenly over the sphere.
MAQUETTE_HD Vec3f spreadDirection(int index, int count) {
    constexpr double kGoldenAngle = 2.399963229728653;
    const double z = 1 - (2.0 * index + 1) / count, across = std::sqrt(1 - z * z);
    return Vec3d{across * std::cos(kGoldenAngle * index), across * std::sin(kGoldenAngle * index), z}
        .as<float>();
}

}  // namespace maquette
