#include "core/geo/gps_weights.h"

#include <algorithm>

#include "core/base/statistics.h"

namespace maquette::geo {
namespace {

/// The antenna is not at the lens, and the shutter not at the moment of the fix.
constexpr double kLeastStatedDeviationM = 0.01;
/// Of a receiver without corrections.
constexpr double kUsualDeviationM = 2;
/// A fix that is further off than this many deviations has overstated its accuracy.
constexpr double kMostDeviations = 3;

struct Measure {
    double statedM = 0, errorM = 0;
};

/// `medianPerDeviation` is the median of the errors, if they are normal and have a deviation of 1.
std::vector<double> deviationsFrom(const std::vector<Measure>& measures, double medianPerDeviation) {
    std::vector<double> ratios;
    double sum = 0, count = 0;
    for (const auto& [stated, error] : measures) {
        if (stated > 0)
            ratios.push_back(error / maxOf(stated, kLeastStatedDeviationM));
        else
            sum += square(error), ++count;
    }
    const double widening = maxOf(1.0, median(ratios) / medianPerDeviation);
    const double unstated = maxOf(kLeastUnstatedDeviationM, std::sqrt(sum / maxOf(count, 1.0)));
    std::vector<double> deviations;
    for (const auto& [stated, error] : measures) {
        const double claimed = widening * maxOf(stated, kLeastStatedDeviationM);
        deviations.push_back(stated <= 0 ? unstated : error > kMostDeviations * claimed ? error : claimed);
    }
    return deviations;
}

}  // namespace

std::vector<Vec3d> deviationsOf(const std::vector<GpsFix>& fixes, const std::vector<Landmark>& landmarks) {
    constexpr double kMedianOfOneAxis = 0.6745, kMedianOfTwoAxes = 0.8326;
    std::vector<Measure> across, height;
    for (std::size_t i = 0; i < fixes.size(); ++i) {
        const Vec3d error = errorOf(landmarks[i], {});
        across.push_back({fixes[i].acrossM, std::hypot(error.x, error.y) / std::sqrt(2.0)});
        if (fixes[i].hasHeight) height.push_back({fixes[i].heightM, std::abs(error.z)});
    }
    const std::vector<double> level = deviationsFrom(across, kMedianOfTwoAxes),
                              vertical = deviationsFrom(height, kMedianOfOneAxis);
    std::vector<Vec3d> deviations;
    for (std::size_t i = 0, withHeight = 0; i < fixes.size(); ++i)
        deviations.push_back(
            {level[i], level[i], fixes[i].hasHeight ? vertical[withHeight++] : kLeastUnstatedDeviationM});
    return deviations;
}

std::optional<double> weighLandmarks(std::vector<Landmark>& landmarks, const std::vector<GpsFix>& fixes,
                                     const std::vector<Vec3d>& deviations) {
    if (std::ranges::none_of(fixes, [](const GpsFix& fix) { return fix.acrossM > 0; })) return {};
    std::vector<double> stated;
    for (std::size_t i = 0; i < fixes.size(); ++i) {
        stated.push_back(fixes[i].acrossM > 0 ? maxOf(fixes[i].acrossM, kLeastStatedDeviationM)
                                              : kUsualDeviationM);
        landmarks[i].weight = deviations.empty() ? 1 / square(stated.back()) : 3 / squaredNorm(deviations[i]);
    }
    std::ranges::sort(stated);
    const double better = stated[stated.size() / 4];
    return better < 1 ? std::optional(better) : std::nullopt;
}

}  // namespace maquette::geo
