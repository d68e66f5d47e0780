#include "core/geo/map_fit.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/sfm/similarity_fit.h"

namespace maquette::geo {
namespace {

/// A guess at the model's up; `deviation` is in radians.
struct Upright {
    Vec3d up;
    double deviation = 0.05;  ///< The photos alone are good to about 3°.
};
/// So wide that the landmarks alone decide.
constexpr double kOpenDeviation = 3;

/// Neighbouring measurements share their errors, so many are worth no more than this many independent ones.
constexpr double kMostIndependent = 8;
/// With half the landmarks wrong, one trial in eight draws three right ones.
constexpr int kTrials = 200;
/// A landmark is wrong if it is this many times as far off as a typical one.
constexpr double kOutlierFactor = 5;

/// Least squares, with the model's up drawn towards z. A missing height is taken from the fit so far.
Similarity fitUpright(std::vector<Landmark> landmarks, const Upright& upright, double deviationM) {
    const double count = double(landmarks.size());
    const auto measured =
        std::find_if(landmarks.begin(), landmarks.end(), [](auto& one) { return one.hasHeight; });
    const bool complete =
        std::all_of(landmarks.begin(), landmarks.end(), [](auto& one) { return one.hasHeight; });
    for (Landmark& landmark : landmarks)
        if (!landmark.hasHeight) landmark.onMap.z = measured != landmarks.end() ? measured->onMap.z : 0;
    double total = 0;
    for (const Landmark& landmark : landmarks) total += landmark.weight;
    Similarity fit;
    for (int round = 0; round < (complete ? 1 : 30); ++round) {
        Vec3d modelMean, mapMean;
        for (Landmark& landmark : landmarks) {
            if (!landmark.hasHeight && round > 0) landmark.onMap.z = (fit * landmark.inModel).z;
            modelMean += landmark.inModel * landmark.weight / total;
            mapMean += landmark.onMap * landmark.weight / total;
        }
        Mat3d covariance;
        double modelSpread = 1e-300, mapSpread = 0;
        for (const Landmark& landmark : landmarks) {
            const double share = landmark.weight * count / total;
            covariance = covariance + outer(landmark.onMap - mapMean, landmark.inModel - modelMean) * share;
            modelSpread += share * squaredNorm(landmark.inModel - modelMean);
            mapSpread += share * squaredNorm(landmark.onMap - mapMean);
        }
        const double weight =
            std::sqrt(mapSpread / modelSpread) * minOf(1.0, kMostIndependent / count) / square(deviationM);
        // Made-up heights say nothing about the tilt until they come from an upright fit.
        const double upWeight = complete || round > 0 ? 1 / square(upright.deviation)
                                                      : 1e3 * weight * std::sqrt(mapSpread * modelSpread);
        fit.rotation = bestRotation(covariance * weight + outer(Vec3d{0, 0, 1}, upright.up) * upWeight);
        fit.scale = trace(transposed(fit.rotation) * covariance) / modelSpread;
        fit.translation = mapMean - fit.rotation * modelMean * fit.scale;
    }
    return fit;
}

/// The median error, but never that of one of the three landmarks that a trial fits.
double typicalError(const std::vector<Landmark>& landmarks, const Similarity& fit) {
    std::vector<double> errors;
    for (const Landmark& landmark : landmarks) errors.push_back(norm(errorOf(landmark, fit)));
    const auto at =
        errors.begin() + std::ptrdiff_t(minOf(maxOf<std::size_t>(errors.size() / 2, 3), errors.size() - 1));
    std::nth_element(errors.begin(), at, errors.end());
    return *at;
}

/// Rousseeuw's least median of squares.
Similarity robustStart(const std::vector<Landmark>& landmarks, const Upright& upright,
                       const MapFitOptions& options) {
    const Similarity ofAll = fitUpright(landmarks, upright, options.leastDeviationM);
    std::vector<std::pair<double, Similarity>> fits(kTrials + 1, {typicalError(landmarks, ofAll), ofAll});
    const int count = int(landmarks.size());
    parallelFor(kTrials, [&](std::size_t trial) {
        Random random(7, std::uint32_t(trial));
        const int a = random.below(count), b = random.below(count), c = random.below(count);
        if (a == b || b == c || a == c) return;
        const Similarity fit =
            fitUpright({landmarks[a], landmarks[b], landmarks[c]}, upright, options.leastDeviationM);
        if (fit.scale > 0) fits[trial + 1] = {typicalError(landmarks, fit), fit};
    });
    return std::ranges::min(fits, {}, &std::pair<double, Similarity>::first).second;
}

void measure(const std::vector<Landmark>& agreeing, MapFit& fit) {
    const double count = double(agreeing.size());
    Vec3d middle;
    for (const Landmark& landmark : agreeing) middle += fit.mapFromModel * landmark.inModel / count;
    double across = 0, height = 0, spread = 0;
    for (const Landmark& landmark : agreeing) {
        const Vec3d error = errorOf(landmark, fit.mapFromModel);
        across += square(error.x) + square(error.y);
        height += square(error.z);
        spread += squaredNorm(fit.mapFromModel * landmark.inModel - middle);
    }
    fit.acrossM = std::sqrt(across / count);
    fit.heightM =
        std::sqrt(height / maxOf(1.0, double(std::ranges::count(agreeing, true, &Landmark::hasHeight))));
    fit.spreadM = std::sqrt(spread / count);
}

std::optional<MapFit> fitWith(const std::vector<Landmark>& landmarks, const Upright& upright,
                              const MapFitOptions& options) {
    MapFit fit{robustStart(landmarks, upright, options)};
    for (int round = 0; round < 3; ++round) {
        const double typical = typicalError(landmarks, fit.mapFromModel);
        std::vector<Landmark> agreeing;
        fit.agrees.clear();
        for (const Landmark& landmark : landmarks) {
            const double error = norm(errorOf(landmark, fit.mapFromModel));
            fit.agrees.push_back(error <= maxOf(options.toleratedM, kOutlierFactor * typical));
            if (fit.agrees.back()) agreeing.push_back(landmark);
        }
        if (agreeing.size() < 3) return {};
        fit.mapFromModel = fitUpright(agreeing, upright, maxOf(options.leastDeviationM, typical));
        measure(agreeing, fit);
    }
    return fit.mapFromModel.scale > 0 ? std::optional(fit) : std::nullopt;
}

}  // namespace

Vec3d errorOf(const Landmark& landmark, const Similarity& mapFromModel) {
    const Vec3d error = landmark.onMap - mapFromModel * landmark.inModel;
    return {error.x, error.y, landmark.hasHeight ? error.z : 0};
}

std::optional<MapFit> fitToMap(const std::vector<Landmark>& landmarks, const MapFitOptions& options) {
    if (landmarks.size() < 3) return {};
    std::optional<MapFit> best;
    double bestError = HUGE_VAL;
    for (const Upright& upright : {Upright{options.up}, {-options.view}, {options.up, kOpenDeviation}}) {
        const std::optional<MapFit> fit = fitWith(landmarks, upright, options);
        const double error =
            fit ? maxOf(options.leastDeviationM, typicalError(landmarks, fit->mapFromModel)) : HUGE_VAL;
        if (error < bestError / 2) best = fit, bestError = error;
    }
    return best;
}

}  // namespace maquette::geo
