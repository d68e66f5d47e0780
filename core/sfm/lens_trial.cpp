#include "core/sfm/lens_trial.h"

#include <algorithm>

#include "core/bundle/bundle.h"

namespace maquette::sfm {
namespace {

/// Residuals are neither independent nor Gaussian, so the formal deviations are too small by a few times.
constexpr double kSignificantDeviations = 5;
/// The largest deviation of a part that counts as determined, as a share of the photo's longer side.
constexpr double kMaxDeviation = 0.002;

/// False if the lens cannot have the part.
bool setFree(LensPart part, const LensGuess& guess, Lensd& lens, LensFreedom& freedom) {
    if (guess.trust == LensTrust::Fixed && part != LensPart::SecondRadial) return false;
    const bool isFisheye = lens.model == LensModel::Fisheye;
    switch (part) {
    case LensPart::Principal: return freedom.principal = true;
    case LensPart::SecondRadial:
        if (lens.model == LensModel::SimpleRadial) lens.model = LensModel::Radial;
        return freedom.k2 = true;
    case LensPart::Aspect:
        if (!isFisheye) lens.model = LensModel::OpenCv;
        return freedom.aspect = true;
    case LensPart::Tangential:
        // It would stand in for a principal point that the photos could not fix.
        if (!freedom.principal) return false;
        if (!isFisheye) lens.model = LensModel::OpenCv;
        return freedom.higher = true;
    }
    return false;
}

/// What a part's deviation, or a change in it, does to a pixel near the photo's corner.
double effectPx(LensPart part, const Lensd& lens, const LensDeviation& amounts) {
    const double radius = std::hypot(lens.width, lens.height) / (2 * lens.fx);
    switch (part) {
    case LensPart::Principal: return amounts.principalPx;
    case LensPart::SecondRadial: return amounts.k2 * lens.fx * std::pow(radius, 5);
    case LensPart::Aspect: return amounts.focalPx * radius;
    case LensPart::Tangential: return amounts.higher * lens.fx * 2 * square(radius);
    }
    return 0;
}

LensDeviation changeBetween(const Lensd& a, const Lensd& b) {
    return {.focalPx = std::abs(b.fy - b.fx * a.fy / a.fx),
            .principalPx = std::hypot(b.cx - a.cx, b.cy - a.cy),
            .k2 = std::abs(b.k2 - a.k2),
            .higher = std::hypot(b.p1 - a.p1, b.p2 - a.p2) + std::abs(b.k3 - a.k3)};
}

}  // namespace

LensTrial::LensTrial(Backend& backend, Scene& scene, LensPart part, const AdjustmentPlan& plan)
    : part_(part), before_(scene), deviationsPx_(scene.lenses.size()) {
    std::vector<int> freed;
    for (int i = 0; i < int(scene.lenses.size()); ++i)
        if (scene.lensIsInUse(i) && setFree(part, scene.guesses[i], scene.lenses[i], scene.freedoms[i]))
            freed.push_back(i);
    if (freed.empty()) return;

    const Adjustment adjustment = adjustmentOf(scene, plan);
    const std::vector<LensDeviation> deviations =
        lensDeviations(backend, adjustment.problem, adjustment.options);
    for (const int i : freed) {
        const Lensd& lens = before_.lenses[i];
        const double deviationPx = effectPx(part, lens, deviations[i]);
        if (deviationPx > 0 && deviationPx < kMaxDeviation * maxOf(lens.width, lens.height)) {
            deviationsPx_[i] = deviationPx;
        } else {
            scene.lenses[i] = lens;
            scene.freedoms[i] = before_.freedoms[i];
        }
    }
}

bool LensTrial::isOpen() const {
    return std::any_of(deviationsPx_.begin(), deviationsPx_.end(),
                       [](double deviation) { return deviation > 0; });
}

int LensTrial::conclude(Scene& scene) const {
    int kept = 0;
    for (std::size_t i = 0; i < scene.lenses.size(); ++i) {
        if (deviationsPx_[i] == 0) continue;
        const Lensd& lens = before_.lenses[i];
        if (effectPx(part_, lens, changeBetween(lens, scene.lenses[i])) >
            kSignificantDeviations * deviationsPx_[i]) {
            ++kept;
        } else {
            scene.lenses[i] = lens;
            scene.freedoms[i] = before_.freedoms[i];
        }
    }
    if (kept == 0) scene = before_;
    return kept;
}

}  // namespace maquette::sfm
