#pragma once

#include "core/base/vec.h"

namespace maquette {

/// Which of a lens's numbers are in use, as in COLMAP. The others stay zero.
enum class LensModel : int {
    SimplePinhole,  ///< One focal length: fx equals fy.
    Pinhole,        ///< Two focal lengths.
    SimpleRadial,   ///< One focal length, k1.
    Radial,         ///< One focal length, k1, k2.
    OpenCv,         ///< Two focal lengths, k1, k2, p1, p2.
    Fisheye,        ///< Two focal lengths, k1 to k4 on the angle from the axis.
};

/// A camera's intrinsics, in pixels. The centre of the top-left pixel is (0.5, 0.5); x is right, y is down
/// and z points into the scene. A "plane point" is (x/z, y/z).
template <class T>
struct Lens {
    T fx = 1, fy = 1, cx = 0, cy = 0;
    T k1 = 0, k2 = 0, k3 = 0, k4 = 0, p1 = 0, p2 = 0;
    int width = 0, height = 0;
    LensModel model = LensModel::Pinhole;

    MAQUETTE_HD Vec2<T> distort(Vec2<T> p) const {
        const T r2 = squaredNorm(p);
        if (model == LensModel::Fisheye) {
            if (r2 < T(1e-12)) return p;
            const T radius = std::sqrt(r2), angle = std::atan(radius), a2 = angle * angle;
            return p * (angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4)))) / radius);
        }
        const T radial = 1 + r2 * (k1 + r2 * k2), xy = 2 * p.x * p.y;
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

    /// Requires `pointInCamera.z > 0`, because a point behind the camera also lands in the image.
    MAQUETTE_HD Vec2<T> project(Vec3<T> pointInCamera) const {
        const Vec2<T> p = distort(Vec2<T>{pointInCamera.x, pointInCamera.y} * (1 / pointInCamera.z));
        return {fx * p.x + cx, fy * p.y + cy};
    }

    /// The plane point that `pixel` sees.
    MAQUETTE_HD Vec2<T> unproject(Vec2<T> pixel) const {
        return undistort({(pixel.x - cx) / fx, (pixel.y - cy) / fy});
    }

    template <class U>
    MAQUETTE_HD Lens<U> as() const {
        return {U(fx), U(fy), U(cx), U(cy), U(k1), U(k2), U(k3), U(k4), U(p1), U(p2), width, height, model};
    }

    /// The same lens for the photo resampled to another size.
    MAQUETTE_HD Lens resized(int newWidth, int newHeight) const {
        const T sx = T(newWidth) / T(width), sy = T(newHeight) / T(height);
        return {fx * sx, fy * sy, cx * sx, cy * sy, k1, k2, k3, k4, p1, p2, newWidth, newHeight, model};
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
