#include "core/geo/travel.h"

#include <algorithm>

#include "core/base/statistics.h"

namespace maquette::geo {
namespace {

/// Five deviations, squared.
constexpr double kSignificantGain = 25;
/// Errors of keypoints, and of one receiver, hang together. However many there are, they count as this many.
constexpr double kMostTieFreedoms = 500, kMostGpsFreedoms = 50;
/// With fewer to spare, a stretch would explain any slip in the control.
constexpr double kFewestFreedoms = 3;
/// Of the depth: 20 m/s for 60 ms, at 25 m above the ground.
constexpr double kLongestTravel = 0.05;

double squaresOf(Vec3d position, const PositionPrior& prior, double& count) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
        if (prior.deviation[axis] > 0)
            sum += square((position[axis] - prior.position[axis]) / prior.deviation[axis]), ++count;
    return sum;
}

}  // namespace

SurveyMisfit misfitOf(const BundleProblem& solved) {
    constexpr double kOfFrame = 7;  // A turn, a shift and a scale.
    SurveyMisfit misfit{.gps = {0, -kOfFrame - 1}, .control = {0, -kOfFrame - 1}};
    std::vector<bool> isControl(solved.points.size());
    for (const PositionPrior& prior : solved.controlPoints) {
        isControl[prior.index] = true;
        misfit.control.squares += squaresOf(solved.points[prior.index], prior, misfit.control.freedoms);
    }
    for (const PositionPrior& prior : solved.cameraPriors)
        misfit.gps.squares +=
            squaresOf(solved.cameras[prior.index].cameraFromWorld.centre(), prior, misfit.gps.freedoms);
    for (const BundleObservation& seen : solved.observations) {
        const BundleCamera& camera = solved.cameras[seen.camera];
        const Vec3d local = camera.cameraFromWorld * solved.points[seen.point];
        (isControl[seen.point] ? misfit.control : misfit.ties).squares +=
            squaredNorm(solved.lenses[camera.lens].lens.residual(local, seen.pixel));
    }
    misfit.ties.freedoms = 2.0 * double(solved.observations.size()) - 3.0 * double(solved.points.size());
    // Each number of a spin takes away some error by chance, and has to earn as much again.
    const auto spins = std::ranges::count_if(
        solved.lenses, [](const BundleLens& one) { return one.lens.rolls && !one.lens.travels; });
    misfit.ties.squares *= 1 + 2 * 3 * double(spins) / maxOf(misfit.ties.freedoms, 1.0);
    return misfit;
}

bool isTravelShown(const SurveyMisfit& atRest, const SurveyMisfit& moving, const SparseModel& model) {
    const auto gainIn = [&](SurveyMisfit::Part SurveyMisfit::*part, double mostFreedoms,
                            double leastVariance) {
        const auto [squares, freedoms] = moving.*part;
        if (freedoms < kFewestFreedoms) return 0.0;
        return ((atRest.*part).squares - squares) /
               maxOf(squares / minOf(freedoms, mostFreedoms), leastVariance);
    };
    // No hand marks more exactly than keypoints are found.
    const double tieVariance = moving.ties.squares / moving.ties.freedoms;
    const double gain = gainIn(&SurveyMisfit::ties, kMostTieFreedoms, 1e-12) +
                        gainIn(&SurveyMisfit::gps, kMostGpsFreedoms, 1) +
                        gainIn(&SurveyMisfit::control, HUGE_VAL, tieVariance);
    const double share = quantile(model.lenses, 0.5, [](const Lensd& lens) {
        return norm(lens.travel.velocity * lens.travel.readout) * lens.travel.nearness.x;
    });
    return gain > kSignificantGain && share < kLongestTravel;
}

}  // namespace maquette::geo
