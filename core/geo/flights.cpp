#include "core/geo/flights.h"

#include <fmt/core.h>

#include "core/base/statistics.h"

namespace maquette::geo {
namespace {

/// A barometer drifts by a metre or two within one flight.
constexpr double kLeastStepM = 3;
/// A step must be this many deviations of the heights on either side of it.
constexpr double kStepPerDeviation = 6;
/// Fewer photos than this are outliers, not a flight.
constexpr std::size_t kShortestFlight = 3;
/// Of a normal distribution, over its median absolute value.
constexpr double kDeviationPerMedian = 1.48;
/// EXIF's heights are often rounded to this.
constexpr double kLeastDeviationM = 0.1;
/// How far from level the photos alone leave a model, in radians.
constexpr double kTiltDeviation = 0.05;

struct Height {
    std::size_t landmark = 0;
    Vec3d place;         ///< With a z of 0.
    double excessM = 0;  ///< Measured, less the model's.
};

double deviationOf(const std::vector<double>& errors) {
    return maxOf(kLeastDeviationM,
                 kDeviationPerMedian * quantile(errors, 0.5, [](double error) { return std::abs(error); }));
}

std::vector<double> jumpsOf(const std::vector<Height>& heights) {
    std::vector<double> jumps;
    for (std::size_t i = 1; i < heights.size(); ++i)
        jumps.push_back(heights[i].excessM - heights[i - 1].excessM);
    return jumps;
}

/// Judges the model's tilt from one photo to the next, where a step is a single outlier, with Cauchy's
/// weights.
void removeTilt(std::vector<Height>& heights) {
    Vec3d slope;
    for (int round = 0; round < 10; ++round) {
        const std::vector<double> jumps = jumpsOf(heights);
        const double deviation = deviationOf(jumps);
        Mat3d normal = Mat3d::identity() * (1 / square(kTiltDeviation));
        Vec3d right = -slope / square(kTiltDeviation);
        for (std::size_t i = 0; i < jumps.size(); ++i) {
            const Vec3d way = heights[i + 1].place - heights[i].place;
            const double weight = 1 / (square(deviation) + square(jumps[i] / 2));
            normal = normal + outer(way, way) * weight;
            right += way * (jumps[i] * weight);
        }
        const Vec3d change = inverse(normal) * right;
        for (Height& height : heights) height.excessM -= dot(change, height.place);
        slope += change;
    }
}

/// These flights count in `heights`.
std::vector<Flight> splitAtJumps(const std::vector<Height>& heights) {
    const std::vector<double> jumps = jumpsOf(heights);
    // A jump is the difference of two heights, so it is noisier than one by the root of two.
    const double least = maxOf(kLeastStepM, kStepPerDeviation * deviationOf(jumps) / std::sqrt(2.0));
    std::vector<Flight> flights{{0, heights.size()}};
    for (std::size_t i = 1; i + kShortestFlight <= heights.size(); ++i) {
        if (std::abs(jumps[i - 1]) < least || i < flights.back().begin + kShortestFlight) continue;
        flights.back().end = i;
        flights.push_back({i, heights.size()});
    }
    return flights;
}

/// Sets the offsets, and joins neighbours until each step stands clear of the noise.
void keepClearSteps(std::vector<Flight>& flights, const std::vector<Height>& heights) {
    while (flights.size() > 1) {
        std::vector<double> errors, steps;
        for (Flight& flight : flights) {
            std::vector<double> excesses;
            for (std::size_t i = flight.begin; i < flight.end; ++i) excesses.push_back(heights[i].excessM);
            flight.offsetM = median(excesses);
            for (const double excess : excesses) errors.push_back(excess - flight.offsetM);
        }
        for (std::size_t i = 1; i < flights.size(); ++i)
            steps.push_back(std::abs(flights[i].offsetM - flights[i - 1].offsetM));
        const auto least = std::ranges::min_element(steps);
        if (*least >= maxOf(kLeastStepM, kStepPerDeviation * deviationOf(errors))) return;
        const auto before = flights.begin() + (least - steps.begin());
        before->end = (before + 1)->end;
        flights.erase(before + 1);
    }
}

}  // namespace

std::vector<Flight> findFlights(const std::vector<Landmark>& landmarks, const MapFitOptions& options) {
    std::vector<Landmark> flat = landmarks;
    for (Landmark& landmark : flat) landmark.hasHeight = false;
    const std::optional<MapFit> fit = fitToMap(flat, options);
    if (!fit) return {};
    std::vector<Height> heights;
    for (std::size_t i = 0; i < landmarks.size(); ++i) {
        if (!landmarks[i].hasHeight || !fit->agrees[i]) continue;
        const Vec3d place = fit->mapFromModel * landmarks[i].inModel - fit->mapFromModel.translation;
        heights.push_back({i, {place.x, place.y, 0}, landmarks[i].onMap.z - place.z});
    }
    if (heights.size() < 2 * kShortestFlight) return {};
    removeTilt(heights);
    std::vector<Flight> flights = splitAtJumps(heights);
    keepClearSteps(flights, heights);
    if (flights.size() < 2) return {};
    const double zeroM =
        std::ranges::max(flights, {}, [](const Flight& flight) { return flight.end - flight.begin; }).offsetM;
    for (Flight& flight : flights)
        flight = {heights[flight.begin].landmark, heights[flight.end - 1].landmark + 1,
                  flight.offsetM - zeroM};
    return flights;
}

Warning flightWarning(const std::string& first, const std::string& last, double offsetM) {
    return {
        "gps_heights_disagree",
        fmt::format(
            "The GPS heights from {} to {} are {:.1f} m {} than the other photos put them, as after a new "
            "take-off, and are shifted to agree. The whole model may be off by as much.",
            first, last, std::abs(offsetM), offsetM > 0 ? "higher" : "lower")};
}

}  // namespace maquette::geo
