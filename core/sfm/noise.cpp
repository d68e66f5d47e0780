#include "core/sfm/noise.h"

#include "core/base/statistics.h"
#include "core/sfm/least_squares.h"

namespace maquette::sfm {
namespace {

struct Sample {
    double squaredScale, squaredError;
};

std::vector<Sample> sampleResiduals(const Scene& scene) {
    constexpr std::size_t kEnoughTracks = 8000;
    const int minSupport = minOf(3, scene.placedCount());
    std::vector<Sample> samples;
    for (const int track : thinned(scene.tracksWithPoints(), kEnoughTracks)) {
        if (scene.supports[track] < minSupport) continue;
        // The point has absorbed three of its residuals' degrees of freedom.
        const double inflation = 2.0 * scene.supports[track] / (2 * scene.supports[track] - 3);
        scene.forAgreeing(track, [&](const Sighting& sighting) {
            samples.push_back({square(double(sighting.scale)),
                               inflation * squaredNorm(scene.residualPx(sighting, scene.positions[track]))});
        });
    }
    return samples;
}

}  // namespace

KeypointNoise measureNoise(const Scene& scene) {
    constexpr std::size_t kBins = 8, kFewestInABin = 20;
    constexpr double kMedianOfChiSquared2 = 1.386, kLeastVariance = square(0.02);
    std::vector<Sample> samples = sampleResiduals(scene);
    if (samples.size() < kFewestInABin * kBins) return scene.noise;
    const auto edge = [&](std::size_t bin) {
        return samples.begin() + std::ptrdiff_t(bin * samples.size() / kBins);
    };
    for (std::size_t width = kBins; width > 1; width /= 2)
        for (std::size_t bin = 0; bin < kBins; bin += width)
            std::ranges::nth_element(edge(bin), edge(bin + width / 2), edge(bin + width), {},
                                     &Sample::squaredScale);

    // A line through the bins' variances against the squared scale, with the least relative error.
    NormalEquations<2> line;
    double least = 1e30;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
        std::vector<double> errors, scales;
        for (const Sample& sample : std::span(edge(bin), edge(bin + 1))) {
            errors.push_back(sample.squaredError);
            scales.push_back(sample.squaredScale);
        }
        const double variance = maxOf(median(std::move(errors)) / kMedianOfChiSquared2, kLeastVariance);
        line.add({1, median(std::move(scales))}, -variance, 1 / square(variance));
        least = minOf(least, variance);
    }
    const auto [constant, slope] = line.step(1e-6).value_or(std::array{least, 0.0});
    return {std::sqrt(maxOf(constant, least / 4)), std::sqrt(maxOf(slope, 0.0))};
}

}  // namespace maquette::sfm
