#pragma once

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// The coordinates that verification works in: from the principal point, without the lens's known
/// distortion, in units of half the longer side. They do not depend on the focal length, which is a guess.
struct PhotoFrame {
    Lensd lens;

    [[nodiscard]] double unitPx() const { return maxOf(maxOf(lens.width, lens.height), 1) / 2.0; }
    [[nodiscard]] float focal() const { return float(lens.fx / unitPx()); }
    [[nodiscard]] Vec2f pointOf(Vec2f pixel) const {
        return (lens.unproject(pixel.as<double>()) * (lens.fx / unitPx())).as<float>();
    }
    /// For pixels without distortion.
    [[nodiscard]] Mat3d pointFromPixel() const {
        const double x = 1 / unitPx(), y = x * lens.fx / lens.fy;
        return {{{x, 0, -x * lens.cx}, {0, y, -y * lens.cy}, {0, 0, 1}}};
    }
};

/// What is assumed about a pair, in the units of `PhotoFrame`.
struct PairOptics {
    float firstFocal = 1, secondFocal = 1;
    float maxError = 0;

    MAQUETTE_HD Vec3f firstRay(Vec2f point) const { return {point.x, point.y, firstFocal}; }
    MAQUETTE_HD Vec3f secondRay(Vec2f point) const { return {point.x, point.y, secondFocal}; }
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

/// A fundamental matrix, with one radial distortion for both photos in Fitzgibbon's division model.
struct EpipolarModel {
    Mat3f matrix;
    float distortion = 0;

    MAQUETTE_HD Vec3f lifted(Vec2f p) const { return {p.x, p.y, 1 + distortion * squaredNorm(p)}; }
    MAQUETTE_HD EpipolarError errorOf(Vec2f first, Vec2f second) const {
        const Vec3f inSecond = matrix * lifted(first), inFirst = transposedTimes(matrix, lifted(second));
        return {dot(inSecond, lifted(second)),
                Vec2f{inFirst.x, inFirst.y} + first * (2 * distortion * inFirst.z),
                Vec2f{inSecond.x, inSecond.y} + second * (2 * distortion * inSecond.z)};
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
        const float error = EpipolarModel{fundamental}.squaredError(first, second);
        return maxOf(lesserDepth, spareParallax) > 0 ? error : 1;
    }
};

/// With a rotation that is orthonormal to double precision.
[[nodiscard]] inline Rigid3d poseInDouble(const PoseModel& model) {
    const Rigid3d pose = model.secondFromFirst.as<double>();
    return {rotationFromQuaternion(quaternionOf(pose.rotation)), normalized(pose.translation)};
}

/// All that verification estimates for a pair. The matrices are zero where it found nothing.
struct TwoViewGeometry {
    EpipolarModel epipolar;  ///< Decides which matches are inliers.
    Mat3f fundamental;       ///< The best fit without distortion.
    HomographyModel homography;
    PoseModel pose;
};

}  // namespace maquette
