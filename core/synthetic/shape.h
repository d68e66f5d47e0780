#pragma once

#include <optional>

#include "core/base/rigid.h"

namespace maquette::synthetic {

enum class ShapeKind {
    Sphere,  ///< `size.x` is the radius.
    Box,     ///< `size` holds half of each side.
    Cone,    ///< About z: `size` holds the radius below, the radius above and half the height.
    Gable,   ///< A roof with its ridge along x; `size` holds half of each side of its box.
};

/// A convex solid, centred on the origin of its own frame.
struct Shape {
    ShapeKind kind = ShapeKind::Sphere;
    Vec3d size{1, 1, 1};
    Rigid3d shapeFromWorld;

    /// Exact, and negative inside.
    [[nodiscard]] double distance(Vec3d point) const;
    [[nodiscard]] double boundingRadius() const;
};

struct Ray {
    Vec3d origin;
    Vec3d direction;  ///< Of any length.
};

struct Crossing {
    double along = 0;  ///< In multiples of the ray's direction.
    Vec3d normal;      ///< Outward, in the world.
};

/// Where a ray that starts outside the shape enters it.
[[nodiscard]] std::optional<Crossing> enter(const Shape& shape, const Ray& ray);

// The world's z is up. `foot` is the middle of the underside, and a turn is about z, in degrees.
[[nodiscard]] Shape sphere(Vec3d centre, double radius);
[[nodiscard]] Shape box(Vec3d foot, Vec3d sides, double turnDegrees = 0);
[[nodiscard]] Shape gable(Vec3d foot, Vec3d sides, double turnDegrees = 0);
[[nodiscard]] Shape cone(Vec3d foot, double radiusBelow, double radiusAbove, double height);
[[nodiscard]] Shape cylinder(Vec3d foot, double radius, double height);

}  // namespace maquette::synthetic
