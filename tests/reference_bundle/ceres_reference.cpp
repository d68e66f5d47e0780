#include "tests/reference_bundle/ceres_reference.h"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/rotation.h>
#include <ceres/solver.h>

#include <array>

namespace maquette::test {
namespace {

using Triple = std::array<double, 3>;
/// fx, fy, cx, cy, k1, k2, then p1, p2 or k3, k4.
using LensBlock = std::array<double, 8>;

std::array<double*, 8> numbersOf(Lensd& lens) {
    const bool fisheye = lens.model == LensModel::Fisheye;
    return {&lens.fx,
            &lens.fy,
            &lens.cx,
            &lens.cy,
            &lens.k1,
            &lens.k2,
            fisheye ? &lens.k3 : &lens.p1,
            fisheye ? &lens.k4 : &lens.p2};
}

LensBlock blockOf(Lensd lens) {
    LensBlock block{};
    for (int i = 0; i < 8; ++i) block[i] = *numbersOf(lens)[i];
    return block;
}

Triple blockOf(Vec3d v) {
    return {v.x, v.y, v.z};
}

Vec3d vectorOf(const Triple& block) {
    return {block[0], block[1], block[2]};
}

std::array<bool, 8> freeNumbersOf(const BundleLens& entry) {
    const LensModel model = entry.lens.model;
    const LensFreedom& free = entry.free;
    const bool full = model >= LensModel::OpenCv;
    return {free.focal,
            free.aspect && (full || model == LensModel::Pinhole),
            free.principal,
            free.principal,
            free.k1 && model >= LensModel::SimpleRadial,
            free.k2 && model >= LensModel::Radial,
            free.higher && full,
            free.higher && full};
}

/// The ratio of fy to fx if it is kept, and otherwise 0.
double keptAspectOf(const BundleLens& entry) {
    return freeNumbersOf(entry)[1] ? 0 : entry.lens.fy / entry.lens.fx;
}

struct Reprojection {
    BundleObservation observation;
    bool fisheye;
    double keptAspect;

    template <class T>
    bool operator()(const T* turn, const T* centre, const T* lens, const T* point, T* error) const {
        const T offset[3] = {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
        T local[3];
        ceres::AngleAxisRotatePoint(turn, offset, local);
        const T x = local[0] / local[2], y = local[1] / local[2], r2 = x * x + y * y;
        T u, v;
        if (fisheye) {
            const T angle = atan(sqrt(r2)), a2 = angle * angle, a4 = a2 * a2;
            const T factor = angle *
                             (1.0 + lens[4] * a2 + lens[5] * a4 + lens[6] * a4 * a2 + lens[7] * a4 * a4) /
                             sqrt(r2);
            u = x * factor;
            v = y * factor;
        } else {
            const T factor = 1.0 + lens[4] * r2 + lens[5] * r2 * r2;
            u = x * factor + 2.0 * lens[6] * x * y + lens[7] * (r2 + 2.0 * x * x);
            v = y * factor + 2.0 * lens[7] * x * y + lens[6] * (r2 + 2.0 * y * y);
        }
        const T fy = keptAspect == 0 ? lens[1] : lens[0] * keptAspect;
        error[0] = (lens[0] * u + lens[2] - observation.pixel.x) * double(observation.weight);
        error[1] = (fy * v + lens[3] - observation.pixel.y) * double(observation.weight);
        return true;
    }
};

template <std::size_t N>
void addPrior(ceres::Problem& problem, std::array<double, N>& block, const std::array<double, N>& mean,
              const std::array<double, N>& deviations) {
    ceres::Matrix weights = ceres::Matrix::Zero(N, N);
    for (int i = 0; i < int(N); ++i) weights(i, i) = deviations[i] > 0 ? 1 / deviations[i] : 0;
    if (!weights.isZero())
        problem.AddResidualBlock(new ceres::NormalPrior(weights, ceres::ConstVectorRef(mean.data(), N)),
                                 nullptr, block.data());
}

void constrainLens(ceres::Problem& problem, const BundleLens& entry, LensBlock& block) {
    const LensDeviation& d = entry.priorDeviation;
    LensBlock deviations{d.focalPx, d.focalPx, d.principalPx, d.principalPx, d.k1, d.k2, d.higher, d.higher};
    std::vector<int> fixed;
    for (int i = 0; i < 8; ++i)
        if (!freeNumbersOf(entry)[i]) {
            fixed.push_back(i);
            deviations[i] = 0;
        }
    addPrior(problem, block, blockOf(entry.prior), deviations);
    if (fixed.size() == 8)
        problem.SetParameterBlockConstant(block.data());
    else if (!fixed.empty())
        problem.SetManifold(block.data(), new ceres::SubsetManifold(8, fixed));
}

ceres::LossFunction* lossOf(const BundleOptions& options) {
    if (options.loss == LossKind::Huber) return new ceres::HuberLoss(options.lossScalePx);
    return options.loss == LossKind::Cauchy ? new ceres::CauchyLoss(options.lossScalePx) : nullptr;
}

/// Ceres's unknowns.
struct Blocks {
    explicit Blocks(const BundleProblem& problem) {
        for (const BundleLens& entry : problem.lenses) lenses.push_back(blockOf(entry.lens));
        for (const Vec3d point : problem.points) points.push_back(blockOf(point));
        for (const BundleCamera& camera : problem.cameras) {
            turns.push_back(blockOf(axisAngleOf(camera.cameraFromWorld.rotation)));
            centres.push_back(blockOf(camera.cameraFromWorld.centre()));
        }
    }

    void writeTo(BundleProblem& problem) const {
        for (std::size_t i = 0; i < lenses.size(); ++i) {
            Lensd& lens = problem.lenses[i].lens;
            const double keptAspect = keptAspectOf(problem.lenses[i]);
            for (int k = 0; k < 8; ++k) *numbersOf(lens)[k] = lenses[i][k];
            if (keptAspect != 0) lens.fy = lens.fx * keptAspect;
        }
        for (std::size_t i = 0; i < points.size(); ++i) problem.points[i] = vectorOf(points[i]);
        for (std::size_t i = 0; i < turns.size(); ++i) {
            const Mat3d rotation = rotationFromAxisAngle(vectorOf(turns[i]));
            problem.cameras[i].cameraFromWorld = {rotation, -(rotation * vectorOf(centres[i]))};
        }
    }

    std::vector<LensBlock> lenses;
    std::vector<Triple> turns, centres, points;
};

}  // namespace

double adjustWithCeres(BundleProblem& problem, const BundleOptions& options) {
    Blocks blocks(problem);
    ceres::Problem reference;
    for (const BundleObservation& o : problem.observations) {
        const int lens = problem.cameras[o.camera].lens;
        const BundleLens& entry = problem.lenses[lens];
        reference.AddResidualBlock(
            new ceres::AutoDiffCostFunction<Reprojection, 2, 3, 3, 8, 3>(
                new Reprojection{o, entry.lens.model == LensModel::Fisheye, keptAspectOf(entry)}),
            lossOf(options), blocks.turns[o.camera].data(), blocks.centres[o.camera].data(),
            blocks.lenses[lens].data(), blocks.points[o.point].data());
    }
    for (std::size_t i = 0; i < problem.lenses.size(); ++i)
        constrainLens(reference, problem.lenses[i], blocks.lenses[i]);
    for (std::size_t i = 0; i < problem.cameras.size(); ++i) {
        if (!problem.cameras[i].held) continue;
        reference.SetParameterBlockConstant(blocks.turns[i].data());
        reference.SetParameterBlockConstant(blocks.centres[i].data());
    }
    for (const int point : problem.heldPoints)
        reference.SetParameterBlockConstant(blocks.points[point].data());
    for (const PositionPrior& prior : problem.cameraPriors)
        addPrior(reference, blocks.centres[prior.index], blockOf(prior.position), blockOf(prior.deviation));
    for (const PositionPrior& prior : problem.controlPoints)
        addPrior(reference, blocks.points[prior.index], blockOf(prior.position), blockOf(prior.deviation));

    ceres::Solver::Options tight;
    tight.linear_solver_type = problem.cameras.size() > 100 ? ceres::SPARSE_SCHUR : ceres::DENSE_SCHUR;
    tight.max_num_iterations = 300;
    tight.max_trust_region_radius = 1e12;
    tight.function_tolerance = 1e-12;
    tight.parameter_tolerance = 1e-14;
    tight.logging_type = ceres::SILENT;
    ceres::Solver::Summary summary;
    ceres::Solve(tight, &reference, &summary);
    blocks.writeTo(problem);
    return summary.final_cost;
}

}  // namespace maquette::test
