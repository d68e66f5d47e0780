#include "core/synthetic/shape.h"

#include <limits>

namespace maquette::synthetic {
namespace {

constexpr double kFar = std::numeric_limits<double>::max();

double distanceToSegment(Vec2d point, Vec2d from, Vec2d to) {
    const Vec2d side = to - from;
    const double length = squaredNorm(side);
    const double share = length > 0 ? clampTo(dot(point - from, side) / length, 0.0, 1.0) : 0;
    return norm(point - from - side * share);
}

/// To a trapezium that is symmetric about the y axis, from a point with x not negative.
double distanceToTrapezium(Vec2d point, double halfBelow, double halfAbove, double halfHeight) {
    const Vec2d below{halfBelow, -halfHeight}, above{halfAbove, halfHeight};
    const double gap = minOf(distanceToSegment(point, below, above),
                             minOf(distanceToSegment(point, {0, -halfHeight}, below),
                                   distanceToSegment(point, {0, halfHeight}, above)));
    const double halfHere = halfBelow + (halfAbove - halfBelow) * (point.y + halfHeight) / (2 * halfHeight);
    return std::abs(point.y) < halfHeight && point.x < halfHere ? -gap : gap;
}

/// To the intersection of solids that are extruded at right angles, given the distance to each.
double distanceToProduct(Vec3d gaps) {
    return norm(highest(gaps, Vec3d{})) + minOf(maxOf(gaps.x, maxOf(gaps.y, gaps.z)), 0.0);
}

/// The part of a ray that is left after cutting it with convex solids.
struct Chord {
    Ray ray;
    double first = -kFar, last = kFar;
    Vec3d normal;

    /// Keeps the points with `dot(outward, point) <= offset`.
    void clip(Vec3d outward, double offset) {
        const double rate = dot(outward, ray.direction), room = offset - dot(outward, ray.origin);
        if (rate > 0)
            last = minOf(last, room / rate);
        else if (rate < 0)
            enterAt(room / rate, outward);
        else if (room < 0)
            last = -kFar;
    }
    void clipBothSides(Vec3d outward, double offset) {
        clip(outward, offset);
        clip(-outward, offset);
    }
    void enterAt(double along, Vec3d outward) {
        if (along <= first) return;
        first = along;
        normal = outward;
    }
    [[nodiscard]] Vec3d at(double along) const { return ray.origin + ray.direction * along; }
};

void clipToSphere(Chord& chord, double radius) {
    const double a = squaredNorm(chord.ray.direction), b = dot(chord.ray.origin, chord.ray.direction);
    const double discriminant = b * b - a * (squaredNorm(chord.ray.origin) - radius * radius);
    if (discriminant <= 0) return;
    const double along = (-b - std::sqrt(discriminant)) / a;
    chord.enterAt(along, chord.at(along));
}

void clipToCone(Chord& chord, Vec3d size) {
    chord.clipBothSides({0, 0, 1}, size.z);
    const Vec3d from = chord.ray.origin, step = chord.ray.direction;
    const double slope = (size.y - size.x) / (2 * size.z), middle = (size.x + size.y) / 2;
    const double radius = middle + slope * from.z, growth = slope * step.z;
    const double a = square(step.x) + square(step.y) - square(growth);
    const double b = from.x * step.x + from.y * step.y - radius * growth;
    const double c = square(from.x) + square(from.y) - square(radius);
    const double discriminant = b * b - a * c;
    if (discriminant <= 0) {
        if (c > 0) chord.last = -kFar;
        return;
    }
    // A ray that is steeper than the side crosses each half of the double cone once.
    const double in = c / (std::sqrt(discriminant) - b), out = c / (-std::sqrt(discriminant) - b);
    const Vec3d point = chord.at(in);
    if (a > 0 || growth > 0) chord.enterAt(in, {point.x, point.y, -slope * (middle + slope * point.z)});
    if (a > 0 || growth < 0) chord.last = minOf(chord.last, out);
}

Shape standing(ShapeKind kind, Vec3d size, Vec3d foot, double turnDegrees) {
    const Rigid3d worldFromShape{rotationFromAxisAngle(Vec3d{0, 0, radians(turnDegrees)}),
                                 foot + Vec3d{0, 0, size.z}};
    return {kind, size, inverse(worldFromShape)};
}

}  // namespace

double Shape::distance(Vec3d point) const {
    const Vec3d p = shapeFromWorld * point, folded = highest(p, -p);
    switch (kind) {
    case ShapeKind::Sphere: return norm(p) - size.x;
    case ShapeKind::Box: return distanceToProduct(folded - size);
    case ShapeKind::Cone: return distanceToTrapezium({norm(Vec2d{p.x, p.y}), p.z}, size.x, size.y, size.z);
    case ShapeKind::Gable: break;
    }
    const double profile = distanceToTrapezium({folded.y, p.z}, size.y, 0, size.z);
    return distanceToProduct({folded.x - size.x, profile, -kFar});
}

double Shape::boundingRadius() const {
    if (kind == ShapeKind::Sphere) return size.x;
    return kind == ShapeKind::Cone ? norm(Vec2d{maxOf(size.x, size.y), size.z}) : norm(size);
}

std::optional<Crossing> enter(const Shape& shape, const Ray& ray) {
    const Mat3d& rotation = shape.shapeFromWorld.rotation;
    const Vec3d size = shape.size;
    Chord chord{.ray = {shape.shapeFromWorld * ray.origin, rotation * ray.direction}};
    switch (shape.kind) {
    case ShapeKind::Sphere: clipToSphere(chord, size.x); break;
    case ShapeKind::Cone: clipToCone(chord, size); break;
    case ShapeKind::Box:
        chord.clipBothSides({1, 0, 0}, size.x);
        chord.clipBothSides({0, 1, 0}, size.y);
        chord.clipBothSides({0, 0, 1}, size.z);
        break;
    case ShapeKind::Gable:
        chord.clipBothSides({1, 0, 0}, size.x);
        chord.clip({0, 0, -1}, size.z);
        chord.clip({0, 2 * size.z, size.y}, size.y * size.z);
        chord.clip({0, -2 * size.z, size.y}, size.y * size.z);
        break;
    }
    if (chord.first <= 0 || chord.first >= chord.last) return std::nullopt;
    return Crossing{chord.first, normalized(transposedTimes(rotation, chord.normal))};
}

Shape sphere(Vec3d centre, double radius) {
    return {ShapeKind::Sphere, {radius, radius, radius}, {.translation = -centre}};
}

Shape box(Vec3d foot, Vec3d sides, double turnDegrees) {
    return standing(ShapeKind::Box, sides / 2, foot, turnDegrees);
}

Shape gable(Vec3d foot, Vec3d sides, double turnDegrees) {
    return standing(ShapeKind::Gable, sides / 2, foot, turnDegrees);
}

Shape cone(Vec3d foot, double radiusBelow, double radiusAbove, double height) {
    return standing(ShapeKind::Cone, {radiusBelow, radiusAbove, height / 2}, foot, 0);
}

Shape cylinder(Vec3d foot, double radius, double height) {
    return cone(foot, radius, radius, height);
}

}  // namespace maquette::synthetic
