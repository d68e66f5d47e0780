#pragma once

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// The coordinates that verification works in: from the principal point, without the lens's known
/// distortion, in units of half the longer side. They do not depend on the focal length, which is a guess.
/// A sphere is drawn in stereographic projection from above, true to scale at its horizon. That is a division
/// model too, with a known `bend`.
struct PhotoFrame {
    Lensd lens;

    [[nodiscard]] bool isSphere() const { return lens.model == LensModel::Spherical; }
    [[nodiscard]] double unitPx() const { return maxOf(maxOf(lens.width, lens.height), 1) / 2.0; }
    [[nodiscard]] float focal() const { return float(lens.fx / unitPx()) / (isSphere() ? 2 : 1); }
    [[nodiscard]] float bend() const { return isSphere() ? -1 / square(2 * focal()) : 0; }
    [[nodiscard]] Mat3d frameFromCamera() const {
        return isSphere() ? Mat3d{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}} : Mat3d::identity();
    }
    [[nodiscard]] Vec2f pointOf(Vec2f pixel) const {
        if (!isSphere()) return (lens.unproject(pixel.as<double>()) * (lens.fx / unitPx())).as<float>();
        const Vec3d ray = frameFromCamera() * lens.bearing(pixel.as<double>());
        return (Vec2d{ray.x, ray.y} * (2 * focal() / maxOf(1 + ray.z, 1e-4))).as<float>();
    }
    /// For a pinhole's pixels without distortion.
    [[nodiscard]] Mat3d pointFromPixel() const {
        const double x = 1 / unitPx(), y = x * lens.fx / lens.fy;
        return {{{x, 0, -x * lens.cx}, {0, y, -y * lens.cy}, {0, 0, 1}}};
    }
};

/// What is assumed about a pair, in the units of `PhotoFrame`.
struct PairOptics {
    float firstFocal = 1, secondFocal = 1;
    float maxError = 0;
    Vec2f bends;

    MAQUETTE_HD bool hasSphere() const { return bends.x != 0 || bends.y != 0; }
    MAQUETTE_HD Vec3f firstRay(Vec2f p) const {
        return {p.x, p.y, firstFocal * (1 + bends.x * squaredNorm(p))};
    }
    MAQUETTE_HD Vec3f secondRay(Vec2f p) const {
        return {p.x, p.y, secondFocal * (1 + bends.y * squaredNorm(p))};
    }
};

/// The algebraic error of a match, and its derivatives by the two points.
struct EpipolarError {
    float value = 0;
    Vec2f firstSlope, secondSlope;

    MAQUETTE_HD float squaredSlope() const { return squaredNorm(firstSlope) + squaredNorm(secondSlope); }
    /// Moves the points the shortest way to where the error vanishes.
    MAQUETTE_HD void correct(Vec2f& first, Vec2f& second) const {
        const float length = value / squaredSlope();
        first -= firstSlope * length;
        second -= secondSlope * length;
    }
};

/// A fundamental matrix, with each photo's radial distortion in Fitzgibbon's division model.
struct EpipolarModel {
    Mat3f matrix;
    Vec2f bends;

    MAQUETTE_HD Vec3f liftedFirst(Vec2f p) const { return {p.x, p.y, 1 + bends.x * squaredNorm(p)}; }
    MAQUETTE_HD Vec3f liftedSecond(Vec2f p) const { return {p.x, p.y, 1 + bends.y * squaredNorm(p)}; }
    MAQUETTE_HD EpipolarModel reversed() const { return {transposed(matrix), {bends.y, bends.x}}; }
    MAQUETTE_HD EpipolarError errorOf(Vec2f first, Vec2f second) const {
        const Vec3f inSecond = matrix * liftedFirst(first),
                    inFirst = transposedTimes(matrix, liftedSecond(second));
        return {dot(inSecond, liftedSecond(second)),
                Vec2f{inFirst.x, inFirst.y} + first * (2 * bends.x * inFirst.z),
                Vec2f{inSecond.x, inSecond.y} + second * (2 * bends.y * inSecond.z)};
    }
    /// Of the Sampson distance. NaN for a zero matrix.
    MAQUETTE_HD float squaredError(Vec2f first, Vec2f second) const {
        const EpipolarError error = errorOf(first, second);
        return square(error.value) / error.squaredSlope();
    }
};

struct HomographyModel {
    Mat3f matrix;

    /// Of half the transfer error: that has the noise of two photos and two axes, and halved it compares with
    /// a Sampson distance.
    MAQUETTE_HD float squaredError(Vec2f first, Vec2f second) const {
        const Vec3f mapped = matrix * homogeneous(first);
        return squaredNorm(Vec2f{mapped.x, mapped.y} - second * mapped.z) / square(2 * mapped.z);
    }
};

struct PoseModel {
    Rigid3f secondFromFirst;
    Mat3f fundamental;

    static MAQUETTE_HD PoseModel of(const Rigid3f& secondFromFirst, const PairOptics& optics) {
        Mat3f matrix = crossMatrix(secondFromFirst.translation) * secondFromFirst.rotation;
        matrix.rows[2] *= optics.secondFocal;
        for (Vec3f& row : matrix.rows) row.z *= optics.firstFocal;
        return {secondFromFirst, matrix};
    }

    /// Of the Sampson distance, or 1 for a point that is clearly behind the cameras. That tells apart the
    /// two poses that explain a flat scene equally well.
    MAQUETTE_HD float squaredError(const PairOptics& optics, Vec2f first, Vec2f second) const {
        const Vec3f a = secondFromFirst.rotation * optics.firstRay(first), b = optics.secondRay(second);
        const Vec3f normal = cross(a, b), baseline = secondFromFirst.translation;
        const float lesserDepth = minOf(dot(cross(b, baseline), normal), dot(cross(a, baseline), normal));
        const float spareParallax = square(2 * optics.maxError) * squaredNorm(a) - squaredNorm(normal);
        const float error = EpipolarModel{fundamental, optics.bends}.squaredError(first, second);
        return maxOf(lesserDepth, spareParallax) > 0 ? error : 1;
    }
};

/// With a rotation that is orthonormal to double precision.
[[nodiscard]] inline Rigid3d poseInDouble(const PoseModel& model) {
    const Rigid3d pose = model.secondFromFirst.as<double>();
    return {orthonormalised(pose.rotation), normalized(pose.translation)};
}

/// All that verification estimates for a pair. The matrices are zero where it found nothing.
struct TwoViewGeometry {
    EpipolarModel epipolar;  ///< Decides which matches are inliers.
    Mat3f fundamental;       ///< The best fit without distortion.
    HomographyModel homography;
    PoseModel pose;
};

}  // namespace maquette
