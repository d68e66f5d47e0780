#pragma once

#include "core/matching/fit_equations.h"
#include "core/matching/five_point.h"
#include "core/matching/two_view_geometry.h"

// What ransac.h needs to know of each model: how to make one from a minimal sample, how far a match lies
// from it, and how to improve it. Points are in the units of `PhotoFrame`.
namespace maquette {
namespace detail {

/// The nine entries, row by row, then zeros.
template <int N>
MAQUETTE_HD void flatten(const Mat3f& matrix, float (&entries)[N]) {
    MAQUETTE_UNROLL_FULLY
    for (int i = 0; i < N; ++i) entries[i] = i < 9 ? matrix(i / 3, i % 3) : 0;
}

MAQUETTE_HD Mat3f matrixOf(const float* e) {
    return {{{e[0], e[1], e[2]}, {e[3], e[4], e[5]}, {e[6], e[7], e[8]}}};
}

}  // namespace detail

struct EpipolarFit {
    using Model = EpipolarModel;
    static constexpr int kSampleSize = 7, kMaxSolutions = 3, kUnknowns = 10;
    Vec2f bends;                  ///< Those that are known.
    bool withDistortion = false;  ///< One for both photos, where none is known.

    MAQUETTE_HD int solve(const Vec2f* first, const Vec2f* second, Model* models) const {
        const Model known{{}, bends};
        Vec3d a[kSampleSize], b[kSampleSize];
        for (int i = 0; i < kSampleSize; ++i) {
            a[i] = known.liftedFirst(first[i]).as<double>();
            b[i] = known.liftedSecond(second[i]).as<double>();
        }
        Mat3d solutions[kMaxSolutions];
        const int count = fundamentalsFromSeven(a, b, solutions);
        for (int i = 0; i < count; ++i) models[i] = {solutions[i].as<float>(), bends};
        return count;
    }

    static MAQUETTE_HD float squaredError(const Model& model, Vec2f first, Vec2f second) {
        return model.squaredError(first, second);
    }

    /// The derivative of the Sampson distance is that of the algebraic error at the corrected points.
    MAQUETTE_HD void linearise(const Model& model, Vec2f first, Vec2f second, float weight,
                               FitEquations<kUnknowns>& equations) const {
        const EpipolarError error = model.errorOf(first, second);
        error.correct(first, second);
        const Vec3f a = model.liftedFirst(first), b = model.liftedSecond(second);
        float jacobian[kUnknowns];
        detail::flatten(outer(b, a), jacobian);
        if (withDistortion)
            jacobian[9] = dot(b, model.matrix.column(2)) * squaredNorm(first) +
                          dot(a, model.matrix.rows[2]) * squaredNorm(second);
        equations.add(jacobian, error.value, weight / error.squaredSlope());
    }

    MAQUETTE_HD Model stepped(const Model& model, FitEquations<kUnknowns> equations, float damping) const {
        constexpr float kMostBarrel = -0.25f, kMostPincushion = 0.1f;
        float direction[kUnknowns], step[kUnknowns];
        detail::flatten(model.matrix, direction);
        equations.forbid(direction);
        detail::flatten(withUnitNorm(cofactorsOf(model.matrix)), direction);
        equations.forbid(direction);
        equations.solve(damping, step);
        Mat3f matrix = model.matrix + detail::matrixOf(step);
        for (int i = 0; i < 2; ++i) {  // Newton's method on the determinant brings back rank two.
            const Mat3f slope = cofactorsOf(matrix);
            matrix = matrix - slope * (determinant(matrix) / innerProduct(slope, slope));
        }
        const float bend = clampTo(model.bends.x + step[9], kMostBarrel, kMostPincushion);
        return {withUnitNorm(matrix), withDistortion ? Vec2f{bend, bend} : model.bends};
    }
};

struct HomographyFit {
    using Model = HomographyModel;
    static constexpr int kSampleSize = 4, kMaxSolutions = 1, kUnknowns = 9;

    static MAQUETTE_HD int solve(const Vec2f* first, const Vec2f* second, Model* models) {
        Vec3d a[kSampleSize], b[kSampleSize];
        for (int i = 0; i < kSampleSize; ++i) {
            a[i] = homogeneous(first[i].as<double>());
            b[i] = homogeneous(second[i].as<double>());
        }
        models[0] = {homographyFromFour(a, b).as<float>()};
        return 1;
    }

    static MAQUETTE_HD float squaredError(const Model& model, Vec2f first, Vec2f second) {
        return model.squaredError(first, second);
    }

    static MAQUETTE_HD void linearise(const Model& model, Vec2f first, Vec2f second, float weight,
                                      FitEquations<kUnknowns>& equations) {
        const Vec3f mapped = model.matrix * homogeneous(first), scaled = homogeneous(first) / mapped.z;
        const Vec2f at = Vec2f{mapped.x, mapped.y} / mapped.z;
        float jacobian[kUnknowns];
        detail::flatten(outer(Vec3f{1, 0, -at.x}, scaled), jacobian);
        equations.add(jacobian, at.x - second.x, weight);
        detail::flatten(outer(Vec3f{0, 1, -at.y}, scaled), jacobian);
        equations.add(jacobian, at.y - second.y, weight);
    }

    static MAQUETTE_HD Model stepped(const Model& model, FitEquations<kUnknowns> equations, float damping) {
        float direction[kUnknowns], step[kUnknowns];
        detail::flatten(model.matrix, direction);
        equations.forbid(direction);
        equations.solve(damping, step);
        return {withUnitNorm(model.matrix + detail::matrixOf(step))};
    }
};

struct PoseFit {
    using Model = PoseModel;
    static constexpr int kSampleSize = 5, kMaxSolutions = 10, kUnknowns = 5;
    PairOptics optics;

    MAQUETTE_HD int solve(const Vec2f* first, const Vec2f* second, Model* models) const {
        Vec3d a[kSampleSize], b[kSampleSize];
        for (int i = 0; i < kSampleSize; ++i) {
            a[i] = normalized(optics.firstRay(first[i]).as<double>());
            b[i] = normalized(optics.secondRay(second[i]).as<double>());
        }
        Mat3d essentials[kMaxSolutions];
        int count = 0;
        for (int i = 0, found = essentialsFromFive(a, b, essentials); i < found; ++i) {
            Rigid3d pose;
            // Noise can put a distant point behind the cameras.
            if (poseFromEssential(essentials[i], a, b, kSampleSize, pose) >= kSampleSize - 1)
                models[count++] = PoseModel::of(pose.as<float>(), optics);
        }
        return count;
    }

    MAQUETTE_HD float squaredError(const Model& model, Vec2f first, Vec2f second) const {
        return model.squaredError(optics, first, second);
    }

    MAQUETTE_HD void linearise(const Model& model, Vec2f first, Vec2f second, float weight,
                               FitEquations<kUnknowns>& equations) const {
        const EpipolarError error = EpipolarModel{model.fundamental, optics.bends}.errorOf(first, second);
        error.correct(first, second);
        const auto& [rotation, baseline] = model.secondFromFirst;
        const Vec3f a = rotation * optics.firstRay(first), b = optics.secondRay(second);
        const Vec3f turn = cross(a, cross(b, baseline)), shift = cross(a, b), side = across(baseline);
        const float jacobian[] = {turn.x, turn.y, turn.z, dot(shift, side),
                                  dot(shift, cross(baseline, side))};
        equations.add(jacobian, error.value, weight / error.squaredSlope());
    }

    MAQUETTE_HD Model stepped(const Model& model, const FitEquations<kUnknowns>& equations,
                              float damping) const {
        float step[kUnknowns];
        equations.solve(damping, step);
        const auto& [rotation, baseline] = model.secondFromFirst;
        const Vec3f side = across(baseline);
        const Mat3f turn = rotationFromQuaternion(Vec4f{step[0], step[1], step[2], 2});
        return PoseModel::of(
            {turn * rotation, normalized(baseline + side * step[3] + cross(baseline, side) * step[4])},
            optics);
    }

    static MAQUETTE_HD Vec3f across(Vec3f direction) {
        return normalized(cross(direction, std::abs(direction.x) < 0.7f ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0}));
    }
};

}  // namespace maquette
