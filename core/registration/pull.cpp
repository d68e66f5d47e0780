#include "core/registration/pull.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace maquette::registration {
namespace {

Pivot pivotOf(const Pairs& pairs) {
    Vec3d sum;
    double squares = 0, count = 0;
    for (const align::Pairing& pair : pairs) {
        if (pair.fate != icp::PairFate::Inlier) continue;
        sum += pair.point.as<double>();
        squares += squaredNorm(pair.point.as<double>());
        ++count;
    }
    const double variance = count > 1 ? squares / count - squaredNorm(sum / count) : 0;
    return variance > 0 ? Pivot{sum / count, std::sqrt(variance)} : Pivot{};
}

}  // namespace

Eigen::VectorXd eigenvaluesOf(const Stiffness& stiffness, bool mayGrow) {
    const int size = mayGrow ? kGrowth + 1 : kGrowth;
    return Eigen::MatrixXd(stiffness.topLeftCorner(size, size)).selfadjointView<Eigen::Lower>().eigenvalues();
}

Motion Pivot::slopeAt(Vec3f point, Vec3f normal) const {
    const Vec3d arm = (point.as<double>() - place) / lever, along = normal.as<double>(),
                turn = cross(arm, along);
    return Motion{turn.x, turn.y, turn.z, along.x, along.y, along.z, dot(arm, along)};
}

Similarity Pivot::similarityOf(const Motion& motion) const {
    const Similarity about{std::exp(motion[kGrowth] / lever),
                           rotationFromAxisAngle(Vec3d{motion[0], motion[1], motion[2]} / lever),
                           place + Vec3d{motion[3], motion[4], motion[5]}};
    return about * Similarity{.translation = -place};
}

Pull::Pull(const Pairs& pairs, float scale) : pivot(pivotOf(pairs)), samples(int(pairs.size())) {
    constexpr double kDamping = 1e-4;  // Keeps a motion that nothing constrains at rest.
    double weights = 0, squares = 0, weightedSquares = 0;
    for (const align::Pairing& pair : pairs) {
        if (pair.fate != icp::PairFate::Inlier) continue;
        // Taken midway and along the mean normal, a residual favours neither surface: it is zero on a shared
        // curve, and shrinking the source does not lessen the noise in it.
        const Vec3f midway = (pair.point + pair.partner) / 2;
        const Motion own = pivot.slopeAt(midway, pair.normal),
                     other = pivot.slopeAt(midway, pair.partnerNormal);
        const Motion slope = (own + other) / 2;
        const double residual = dot(pair.point - pair.partner, pair.normal + pair.partnerNormal) / 2;
        const double weight = 1 / square(1 + square(residual / scale));  // Geman-McClure.
        stiffness.noalias() += (weight * slope) * slope.transpose();
        sharedStiffness.noalias() += own * other.transpose();
        gradient += weight * residual * slope;
        weights += weight;
        squares += square(residual);
        weightedSquares += weight * square(residual);
        ++inliers;
    }
    if (inliers == 0) return;
    stiffness.diagonal().array() += kDamping * weights;
    sharedStiffness = (sharedStiffness + sharedStiffness.transpose()).eval() / 2;
    error = float(std::sqrt(squares / inliers));
    spread = align::kScaleDeviations * float(std::sqrt(weightedSquares / weights));
}

Similarity Pull::solve(bool mayGrow) const {
    const int size = mayGrow ? kGrowth + 1 : kGrowth;
    Motion motion = Motion::Zero();
    motion.head(size) =
        -Eigen::MatrixXd(stiffness.topLeftCorner(size, size)).ldlt().solve(gradient.head(size));
    return pivot.similarityOf(motion);
}

int Pull::unconstrained(bool mayGrow) const {
    const Eigen::VectorXd values = eigenvaluesOf(sharedStiffness, mayGrow);
    return int((values.array() <= align::kLeastFirmness * values.maxCoeff()).count());
}

StepRecord Pull::record(const char* phase, int freeMotions) const {
    return {.phase = phase,
            .values = {{"error", error},
                       {"inliers", inliers},
                       {"unconstrained", freeMotions},
                       {"inlier_share", double(inliers) / maxOf(samples, 1)}}};
}

}  // namespace maquette::registration
