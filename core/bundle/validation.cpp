#include "core/bundle/validation.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace maquette::bundle {
namespace {

[[noreturn]] void reject(const char* what, std::size_t index, const std::string& cause) {
    throw Error({.code = "bad_problem",
                 .subject = fmt::format("{} {}", what, index),
                 .cause = cause,
                 .remedy = "Mend it or leave it out of the problem."});
}

void requireIndex(const char* what, std::size_t index, const char* target, int value, std::size_t count) {
    if (value < 0 || std::size_t(value) >= count)
        reject(what, index, fmt::format("it names {} {}, but there are {}", target, value, count));
}

bool isFinite(Vec3d v) {
    return std::isfinite(squaredNorm(v));
}

bool isFinite(const Lensd& lens) {
    return std::isfinite(lens.fx + lens.fy + lens.cx + lens.cy + lens.k1 + lens.k2 + lens.k3 + lens.k4 +
                         lens.p1 + lens.p2 + squaredNorm(lens.spin) + squaredNorm(lens.travel.velocity) +
                         lens.travel.readout);
}

void validateLens(const BundleLens& entry, std::size_t index) {
    const LensDeviation& d = entry.priorDeviation;
    if (!isFinite(entry.lens) || !isFinite(entry.prior) ||
        !std::isfinite(d.focalPx + d.principalPx + d.k1 + d.k2 + d.higher + d.spin))
        reject("lens", index, "one of its numbers is not finite");
    if (entry.lens.fx == 0 || entry.lens.fy == 0) reject("lens", index, "its focal length is zero");
}

void validatePriors(const std::vector<PositionPrior>& priors, const char* what, const char* target,
                    std::size_t count) {
    std::vector<bool> taken(priors.empty() ? 0 : count);
    for (std::size_t i = 0; i < priors.size(); ++i) {
        const PositionPrior& prior = priors[i];
        requireIndex(what, i, target, prior.index, count);
        if (!isFinite(prior.position) || !isFinite(prior.deviation))
            reject(what, i, "one of its numbers is not finite");
        if (taken[prior.index]) reject(what, i, fmt::format("{} {} has one already", target, prior.index));
        taken[prior.index] = true;
    }
}

}  // namespace

void validateAllButObservations(const BundleProblem& problem) {
    for (std::size_t i = 0; i < problem.lenses.size(); ++i) {
        validateLens(problem.lenses[i], i);
        if (const int family = problem.lenses[i].family; family != -1)
            requireIndex("lens", i, "family", family, problem.lenses.size());
    }
    for (std::size_t i = 0; i < problem.cameras.size(); ++i)
        requireIndex("camera", i, "lens", problem.cameras[i].lens, problem.lenses.size());
    for (std::size_t i = 0; i < problem.heldPoints.size(); ++i)
        requireIndex("held point", i, "point", problem.heldPoints[i], problem.points.size());
    validatePriors(problem.cameraPriors, "camera prior", "camera", problem.cameras.size());
    validatePriors(problem.controlPoints, "control point", "point", problem.points.size());
    if (!problem.observations.empty()) {
        // Its camera becomes the origin before the device has checked anything.
        const int camera = problem.observations[0].camera;
        requireIndex("observation", 0, "camera", camera, problem.cameras.size());
    }
}

void rejectObservation(const BundleProblem& problem, int index) {
    const BundleObservation& o = problem.observations[index];
    requireIndex("observation", index, "camera", o.camera, problem.cameras.size());
    requireIndex("observation", index, "point", o.point, problem.points.size());
    const Rigid3d& pose = problem.cameras[o.camera].cameraFromWorld;
    if (!isFinite(inverse(pose.rotation) * pose.translation))
        reject("camera", o.camera, "its pose is not finite");
    if (!isFinite(problem.points[o.point])) reject("point", o.point, "its position is not finite");
    reject("observation", index, "its pixel or weight is not finite, or its weight is negative");
}

}  // namespace maquette::bundle
