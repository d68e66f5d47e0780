#include <algorithm>
#include <array>
#include <limits>

#include "core/bundle/bundle.h"
#include "core/bundle/gauss_newton.h"
#include "core/bundle/patches.h"

namespace maquette {

std::vector<LensDeviation> lensDeviations(Backend& backend, const BundleProblem& problem,
                                          const BundleOptions& options) {
    // Just enough to take up the freedoms of the frame, on which no lens depends.
    constexpr double kDamping = 1e-11;
    constexpr std::array kGroupOf{&LensDeviation::focalPx,     &LensDeviation::focalPx,
                                  &LensDeviation::principalPx, &LensDeviation::principalPx,
                                  &LensDeviation::k1,          &LensDeviation::k2,
                                  &LensDeviation::higher,      &LensDeviation::higher};
    // Even the full matrix of so many is quick to factorise.
    constexpr int kMostCameras = 512;
    const bool isLarge = problem.cameras.size() > kMostCameras;
    const BundleProblem parted = isLarge ? bundle::inPatches(problem, kMostCameras) : BundleProblem();
    bundle::GaussNewton steps(
        backend, isLarge ? parted : problem,
        {.precision = Precision::F64, .solver = ReducedSolver::Direct, .dropBehind = options.dropBehind});
    std::vector<LensDeviation> deviations(problem.lenses.size());
    if (steps.scene().tracks.count() == 0) return deviations;
    const bundle::Loss loss{options.loss, options.lossScalePx};
    steps.evaluate(loss);
    steps.tryStep(kDamping, loss);

    const bundle::Unknowns& unknowns = steps.unknowns();
    const auto sourceOf = [&](int unknown) { return unknowns.sources[unknowns.sourceStart[unknown]]; };
    std::vector<int> wanted;
    for (int unknown = 0; unknown < unknowns.count(); ++unknown)
        if (sourceOf(unknown).slot >= bundle::kLensSlot) wanted.push_back(unknown);
    const std::vector<double> variances = steps.variances(wanted);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const double deviation =
            std::isnan(variances[i]) ? std::numeric_limits<double>::infinity() : std::sqrt(variances[i]);
        for (int s = unknowns.sourceStart[wanted[i]]; s < unknowns.sourceStart[wanted[i] + 1]; ++s) {
            const int lens = problem.cameras[unknowns.sources[s].camera].lens;
            const int number = unknowns.sources[s].slot - bundle::kLensSlot;
            const Lensd& own = problem.lenses[lens].lens;
            const bool isSpin = own.rolls && (number == 1 || (number >= 6 && !own.travels));
            double& worst = deviations[lens].*(isSpin ? &LensDeviation::spin : kGroupOf[number]);
            worst = maxOf(worst, deviation);
        }
    }
    return deviations;
}

}  // namespace maquette
