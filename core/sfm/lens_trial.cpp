#include "core/sfm/lens_trial.h"

#include <algorithm>

#include "core/base/statistics.h"
#include "core/bundle/bundle.h"

namespace maquette::sfm {
namespace {

/// Residuals are neither independent nor Gaussian, so the formal deviations are too small by a few times.
constexpr double kSignificantDeviations = 5;
/// The largest deviation of a part that counts as determined, as a share of the photo's longer side.
constexpr double kMaxDeviation = 0.002;

/// False if the lens cannot have the part.
bool setFree(LensPart part, const LensGuess& guess, Lensd& lens, LensFreedom& freedom) {
    if (guess.trust == LensTrust::Calibrated || (guess.isGiven() && part != LensPart::SecondRadial))
        return false;
    if ((lens.rolls || guess.zooms) && part >= LensPart::Aspect) return false;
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
    : part_(part), before_(scene), families_(scene.families()), deviationsPx_(families_.size()) {
    const std::vector<bool> isInUse = scene.lensesInUse();
    std::vector<bool> isFreed(families_.size());
    for (std::size_t family = 0; family < families_.size(); ++family)
        if (isInUse[families_[family].front()])
            for (const int i : families_[family])
                isFreed[family] = setFree(part, scene.guesses[i], scene.lenses[i], scene.freedoms[i]);
    if (std::count(isFreed.begin(), isFreed.end(), true) == 0) return;

    const Adjustment adjustment = adjustmentOf(scene, plan);
    const std::vector<LensDeviation> deviations =
        lensDeviations(backend, adjustment.problem, adjustment.options);
    for (std::size_t family = 0; family < families_.size(); ++family) {
        if (!isFreed[family]) continue;
        const int first = families_[family].front();
        const Lensd& lens = before_.lenses[first];
        const double deviationPx = effectPx(part, lens, deviations[first]);
        if (deviationPx > 0 && deviationPx < kMaxDeviation * maxOf(lens.width, lens.height))
            deviationsPx_[family] = deviationPx;
        else
            restore(scene, families_[family]);
    }
}

void LensTrial::restore(Scene& scene, const std::vector<int>& family) const {
    for (const int i : family) {
        scene.lenses[i] = before_.lenses[i];
        scene.freedoms[i] = before_.freedoms[i];
    }
}

bool LensTrial::isOpen() const {
    return std::any_of(deviationsPx_.begin(), deviationsPx_.end(),
                       [](double deviation) { return deviation > 0; });
}

void LensTrial::conclude(Scene& scene) const {
    bool isKept = false;
    for (std::size_t family = 0; family < families_.size(); ++family) {
        if (deviationsPx_[family] == 0) continue;
        const int first = families_[family].front();
        const Lensd& lens = before_.lenses[first];
        if (effectPx(part_, lens, changeBetween(lens, scene.lenses[first])) >
            kSignificantDeviations * deviationsPx_[family])
            isKept = true;
        else
            restore(scene, families_[family]);
    }
    if (!isKept) scene = before_;
}

double focalDoubtOf(Backend& backend, const Scene& scene, const AdjustmentPlan& plan) {
    std::vector<int> guessed;
    for (const PhotoPose& photo : scene.photos)
        if (photo.placed && scene.guesses[photo.lens].trust == LensTrust::Unknown)
            guessed.push_back(photo.lens);
    if (2 * int(guessed.size()) < scene.placedCount() || scene.placedCount() < 3) return 0;
    Adjustment adjustment = adjustmentOf(scene, plan);
    for (const int lens : guessed)
        adjustment.problem.lenses[lens].priorDeviation.focalPx = scene.lenses[lens].fx;
    const std::vector<LensDeviation> deviations =
        lensDeviations(backend, adjustment.problem, adjustment.options);
    return quantile(guessed, 0.5, [&](int lens) { return deviations[lens].focalPx / scene.lenses[lens].fx; });
}

}  // namespace maquette::sfm
