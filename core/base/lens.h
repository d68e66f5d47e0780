#pragma once

#include "core/base/vec.h"

namespace maquette {

/// Which of a lens's numbers an adjustment may use, as in COLMAP. The others keep their values.
enum class LensModel : int {
    SimplePinhole,  ///< One focal length: fx equals fy.
    Pinhole,        ///< Two focal lengths.
    SimpleRadial,   ///< One focal length, k1.
    Radial,         ///< One focal length, k1, k2.
    OpenCv,         ///< Two focal lengths, k1, k2, p1, p2.
    Fisheye,        ///< Two focal lengths, k1 to k4 on the angle from the axis.
    Spherical,      ///< None: columns are longitudes and rows are latitudes, and fx and fy are per radian.
};

/// How a camera moved while its rows were read.
template <class T>
struct Travel {
    Vec3<T> velocity;  ///< In its own frame.
    T readout = 0;     ///< From the top row to the bottom, in the velocity's unit of time.
    /// What that does to a direction depends on the depth. One over the scene's depth is about `nearness`
    /// times (1, x, y) plus `bend` times (xx, xy, yy), where x and y run from -0.5 to 0.5 across the photo.
    Vec3<T> nearness, bend;

    template <class U>
    MAQUETTE_HD Travel<U> as() const {
        return {velocity.template as<U>(), U(readout), nearness.template as<U>(), bend.template as<U>()};
    }
};

/// A camera's intrinsics, in pixels. The centre of the top-left pixel is (0.5, 0.5); x is right, y is down
/// and z points into the scene. A direction is flattened as the model says, then distorted, then scaled.
template <class T>
struct Lens {
    T fx = 1, fy = 1, cx = 0, cy = 0;
    T k1 = 0, k2 = 0, k3 = 0, k4 = 0, p1 = 0, p2 = 0;
    int width = 0, height = 0;
    LensModel model = LensModel::Pinhole;
    bool rolls = false;    ///< Its rows were read one after another, and its pose is that of the middle one.
    Vec3<T> spin;          ///< If so, how far the scene turned from the top row to the bottom, as a vector.
    bool travels = false;  ///< It rolls, and has no spin but this:
    Travel<T> travel;

    static MAQUETTE_HD Lens spherical(int width, int height) {
        return {.fx = T(width / (2 * kPi)),
                .fy = T(height / kPi),
                .cx = T(width) / 2,
                .cy = T(height) / 2,
                .width = width,
                .height = height,
                .model = LensModel::Spherical};
    }

    /// Whether it may see what lies beside or behind it.
    MAQUETTE_HD bool isWide() const { return model >= LensModel::Fisheye; }

    /// Whether `project` means anything for that point, which may still lie outside the frame.
    MAQUETTE_HD bool faces(Vec3<T> pointInCamera) const {
        constexpr T kWidestCosine = T(-0.34);  // 110° from the axis; the polynomial is not trusted beyond.
        if (model == LensModel::Spherical) return squaredNorm(pointInCamera) > 0;
        return pointInCamera.z > (isWide() ? kWidestCosine * norm(pointInCamera) : 0);
    }

    MAQUETTE_HD Vec2<T> flatten(Vec3<T> p) const {
        if (!isWide()) return Vec2<T>{p.x, p.y} * (1 / p.z);
        if (model == LensModel::Spherical)
            return {std::atan2(p.x, p.z), std::atan2(p.y, std::sqrt(p.x * p.x + p.z * p.z))};
        const T radius = maxOf(std::sqrt(p.x * p.x + p.y * p.y), T(1e-9) * std::abs(p.z));
        return Vec2<T>{p.x, p.y} * (std::atan2(radius, p.z) / radius);
    }

    /// Inverts `flatten`, to a length of 1.
    MAQUETTE_HD Vec3<T> raise(Vec2<T> p) const {
        if (!isWide()) return normalized(Vec3<T>{p.x, p.y, 1});
        if (model == LensModel::Spherical)
            return {std::cos(p.y) * std::sin(p.x), std::sin(p.y), std::cos(p.y) * std::cos(p.x)};
        const T angle = maxOf(norm(p), T(1e-9)), ratio = std::sin(angle) / angle;
        return {p.x * ratio, p.y * ratio, std::cos(angle)};
    }

    MAQUETTE_HD Vec2<T> distort(Vec2<T> p) const {
        const T r2 = squaredNorm(p), xy = 2 * p.x * p.y;
        const T radial = 1 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4)));
        return {p.x * radial + p1 * xy + p2 * (r2 + 2 * p.x * p.x),
                p.y * radial + p2 * xy + p1 * (r2 + 2 * p.y * p.y)};
    }

    /// Inverts `distort` by Newton's method.
    MAQUETTE_HD Vec2<T> undistort(Vec2<T> distorted) const {
        constexpr T kDelta = sizeof(T) == 4 ? T(1e-3) : T(1e-7),
                    kTolerance = sizeof(T) == 4 ? T(1e-13) : T(1e-26);
        Vec2<T> p = distorted;
        for (int iteration = 0; iteration < 20; ++iteration) {
            const Vec2<T> at = distort(p), error = at - distorted;
            if (squaredNorm(error) < kTolerance) break;
            const Vec2<T> dx = (distort({p.x + kDelta, p.y}) - at) / kDelta;
            const Vec2<T> dy = (distort({p.x, p.y + kDelta}) - at) / kDelta;
            const T det = dx.x * dy.y - dy.x * dx.y;
            if (det < T(1e-6)) break;  // Past the radius where the polynomial folds back.
            p -= Vec2<T>{dy.y * error.x - dy.x * error.y, dx.x * error.y - dx.y * error.x} / det;
        }
        return p;
    }

    /// When that row was read, from -0.5 at the top to 0.5 at the bottom.
    MAQUETTE_HD T timeOf(T row) const { return clampTo(row / T(height), T(0), T(1)) - T(0.5); }

    /// Where the camera was when it read that row, in its own frame.
    MAQUETTE_HD Vec3<T> eyeAt(T row) const { return travel.velocity * (travel.readout * timeOf(row)); }

    /// The x and y of `Travel`, for a direction that lies ahead.
    MAQUETTE_HD Vec2<T> shareOfFrame(Vec3<T> p) const {
        return {clampTo(fx * p.x / (p.z * T(width)), T(-0.5), T(0.5)),
                clampTo(fy * p.y / (p.z * T(height)), T(-0.5), T(0.5))};
    }

    /// Only the point's direction counts. Requires `faces(pointInCamera)`, because a point behind a pinhole
    /// also lands in the image.
    MAQUETTE_HD Vec2<T> project(Vec3<T> pointInCamera) const {
        const Vec2<T> still = projectStill(pointInCamera);
        return rolls ? projectStill(pointInCamera + sweepOf(pointInCamera) * timeOf(still.y)) : still;
    }

    /// Where the point appears less where it was seen, the short way round a sphere. For a camera that
    /// travels, the point's own depth counts.
    MAQUETTE_HD Vec2<T> residual(Vec3<T> pointInCamera, Vec2<T> pixel) const {
        Vec2<T> error =
            (travels ? projectStill(pointInCamera - eyeAt(pixel.y)) : project(pointInCamera)) - pixel;
        if (model == LensModel::Spherical) error.x -= T(width) * std::rint(error.x / T(width));
        return error;
    }

    /// The direction that `pixel` sees at the moment when it is read, of length 1.
    MAQUETTE_HD Vec3<T> stillBearing(Vec2<T> pixel) const {
        return raise(undistort({(pixel.x - cx) / fx, (pixel.y - cy) / fy}));
    }

    /// The same for the pose of the middle row.
    MAQUETTE_HD Vec3<T> bearing(Vec2<T> pixel) const {
        const Vec3<T> turned = stillBearing(pixel);
        Vec3<T> ray = turned;
        for (int iteration = 0; rolls && iteration < 4; ++iteration)
            ray = turned - sweepOf(ray) * timeOf(projectStill(ray).y);
        return rolls ? normalized(ray) : ray;
    }

    /// Where that direction meets the plane z = 1. It must lie ahead.
    MAQUETTE_HD Vec2<T> unproject(Vec2<T> pixel) const {
        if (!isWide() && !rolls) return undistort({(pixel.x - cx) / fx, (pixel.y - cy) / fy});
        const Vec3<T> ray = bearing(pixel);
        return Vec2<T>{ray.x, ray.y} / ray.z;
    }

    template <class U>
    MAQUETTE_HD Lens<U> as() const {
        return {U(fx),
                U(fy),
                U(cx),
                U(cy),
                U(k1),
                U(k2),
                U(k3),
                U(k4),
                U(p1),
                U(p2),
                width,
                height,
                model,
                rolls,
                spin.template as<U>(),
                travels,
                travel.template as<U>()};
    }

    /// The same lens for the photo resampled to another size.
    MAQUETTE_HD Lens resized(int newWidth, int newHeight) const {
        const T sx = T(newWidth) / T(width), sy = T(newHeight) / T(height);
        return {fx * sx, fy * sy,  cx * sx,   cy * sy, k1,    k2,   k3,      k4,    p1,
                p2,      newWidth, newHeight, model,   rolls, spin, travels, travel};
    }

private:
    /// How far what lies in that direction moved, from the top row to the bottom.
    MAQUETTE_HD Vec3<T> sweepOf(Vec3<T> p) const {
        if (!travels) return cross(spin, p);
        const Vec2<T> at = shareOfFrame(p);
        const T nearness = dot(travel.nearness, Vec3<T>{1, at.x, at.y}) +
                           dot(travel.bend, Vec3<T>{at.x * at.x, at.x * at.y, at.y * at.y});
        return travel.velocity * (-travel.readout * maxOf(nearness, T(0)) * p.z);
    }

    MAQUETTE_HD Vec2<T> projectStill(Vec3<T> pointInCamera) const {
        const Vec2<T> p = distort(flatten(pointInCamera));
        return {fx * p.x + cx, fy * p.y + cy};
    }
};

using Lensf = Lens<float>;
using Lensd = Lens<double>;

/// A lens without distortion, as undistorted photos and depth maps have.
struct Pinhole {
    float fx = 1, fy = 1, cx = 0, cy = 0;
    int width = 0, height = 0;

    /// Requires `p.z > 0`.
    MAQUETTE_HD Vec2f project(Vec3f p) const {
        const float inverseZ = 1 / p.z;
        return {fx * p.x * inverseZ + cx, fy * p.y * inverseZ + cy};
    }
    /// The point at z = 1 that `pixel` sees.
    MAQUETTE_HD Vec3f ray(Vec2f pixel) const { return {(pixel.x - cx) / fx, (pixel.y - cy) / fy, 1}; }
    MAQUETTE_HD Vec3f ray(int x, int y) const { return ray(Vec2f{float(x) + 0.5f, float(y) + 0.5f}); }
    MAQUETTE_HD bool contains(Vec2f pixel) const {
        return pixel.x >= 0 && pixel.y >= 0 && pixel.x < float(width) && pixel.y < float(height);
    }
    MAQUETTE_HD Pinhole resized(int newWidth, int newHeight) const {
        const float sx = float(newWidth) / float(width), sy = float(newHeight) / float(height);
        return {fx * sx, fy * sy, cx * sx, cy * sy, newWidth, newHeight};
    }
};

}  // namespace maquette
