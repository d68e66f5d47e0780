#include "core/geo/control_fit.h"

#include <algorithm>

#include "core/base/statistics.h"
#include "core/sfm/similarity_fit.h"

namespace maquette::geo {
namespace {

/// A layout this much longer than wide is a line: a bend in the model, which no residual shows, then rolls it
/// too. It must fix the roll to the first angle, and any other layout to the second, which the photos alone
/// do.
constexpr double kLineAspect = 10, kLineRollDeg = 1, kWorstRollDeg = 5;
/// Shares of the control points' spread: a point may always be off by the first, and the fit fails at the
/// second.
constexpr double kToleratedControlError = 0.02, kFailedControlError = 0.1;
constexpr std::size_t kFewestToFindAWrongOne = 5;

bool hasTheirShape(const MapFit& fit) {
    return std::hypot(fit.acrossM, fit.heightM) < kFailedControlError * fit.spreadM;
}

/// Among rough points, a wrong one may stand out too little to be dropped, and yet spoil the fit.
std::optional<MapFit> withoutTheWorst(const std::vector<Landmark>& landmarks, const MapFit& fit,
                                      const MapFitOptions& options) {
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < landmarks.size(); ++i)
        if (fit.agrees[i]) kept.push_back(i);
    if (kept.size() < kFewestToFindAWrongOne) return {};
    kept.erase(std::ranges::max_element(
        kept, {}, [&](std::size_t i) { return norm(errorOf(landmarks[i], fit.mapFromModel)); }));
    std::vector<Landmark> others;
    for (const std::size_t i : kept) others.push_back(landmarks[i]);
    std::optional<MapFit> refit = fitToMap(others, options);
    if (!refit) return {};
    std::vector<bool> agrees(landmarks.size());
    for (std::size_t i = 0; i < kept.size(); ++i) agrees[kept[i]] = refit->agrees[i];
    refit->agrees = std::move(agrees);
    return refit;
}

/// The median distance from one landmark to the next: a size that one typing error cannot spoil.
double extentOnMap(const std::vector<Landmark>& landmarks) {
    std::vector<double> gaps;
    for (std::size_t i = 0; i < landmarks.size(); ++i) {
        const Vec3d gap = landmarks[i].onMap - landmarks[(i + 1) % landmarks.size()].onMap;
        gaps.push_back(std::hypot(gap.x, gap.y));
    }
    return median(std::move(gaps));
}

/// The turn about the line that brings `up` nearest to z.
Similarity levellingAbout(const Layout& line, Vec3d up) {
    const Vec3d axis = line.direction, z{0, 0, 1};
    const double angle = std::atan2(dot(axis, cross(up, z)), dot(up, z) - dot(up, axis) * dot(z, axis));
    const Mat3d rotation = rotationFromAxisAngle(axis * angle);
    return {1, rotation, line.middle - rotation * line.middle};
}

}  // namespace

bool Layout::fixesRoll(double deviationM) const {
    const double toleratedDeg = alongM > kLineAspect * besideM ? kLineRollDeg : kWorstRollDeg;
    return deviationM < radians(toleratedDeg) * besideM * std::sqrt(double(count));
}

Layout layoutOf(const std::vector<Landmark>& landmarks) {
    Layout layout{.count = landmarks.size()};
    const bool hasHeights = std::ranges::all_of(landmarks, &Landmark::hasHeight);
    const auto placeOf = [&](const Landmark& one) {
        return Vec3d{one.onMap.x, one.onMap.y, hasHeights ? one.onMap.z : 0};
    };
    for (const Landmark& landmark : landmarks) layout.middle += placeOf(landmark) / double(layout.count);
    Mat3d scatter;
    for (const Landmark& landmark : landmarks) {
        const Vec3d offset = placeOf(landmark) - layout.middle;
        scatter = scatter + outer(offset, offset) * (1 / double(layout.count));
        if (norm(offset) > norm(layout.direction)) layout.direction = offset;
    }
    // Power iteration, from the farthest landmark.
    for (int round = 0; round < 30; ++round) layout.direction = normalized(scatter * layout.direction);
    const double along = dot(layout.direction, scatter * layout.direction);
    layout.alongM = std::sqrt(along);
    layout.besideM = std::sqrt(maxOf(0.0, trace(scatter) - along));
    return layout;
}

double rmsErrorM(const std::vector<Landmark>& landmarks, const Similarity& mapFromModel) {
    double sum = 0;
    for (const Landmark& landmark : landmarks) sum += squaredNorm(errorOf(landmark, mapFromModel));
    return std::sqrt(sum / double(landmarks.size()));
}

std::optional<MapFit> findAgreeingControl(const std::vector<Landmark>& landmarks, MapFitOptions options) {
    options.toleratedM = kToleratedControlError * extentOnMap(landmarks);
    std::optional<MapFit> fit = fitToMap(landmarks, options);
    if (fit && !hasTheirShape(*fit)) fit = withoutTheWorst(landmarks, *fit, options);
    return fit && hasTheirShape(*fit) ? fit : std::nullopt;
}

Similarity fitControl(const std::vector<Landmark>& landmarks, MapFitOptions options, bool holdRoll) {
    std::vector<Vec3d> inModel, onMap;
    Vec3d middle;
    for (const Landmark& landmark : landmarks) {
        inModel.push_back(landmark.inModel);
        onMap.push_back(landmark.onMap);
        middle += landmark.inModel / double(landmarks.size());
    }
    Similarity fit = fitSimilarity(inModel, onMap);
    if (!std::ranges::all_of(landmarks, &Landmark::hasHeight)) {
        options.toleratedM = HUGE_VAL;
        if (const auto upright = fitToMap(landmarks, options)) fit = upright->mapFromModel;
    }
    if (holdRoll) {
        Layout line = layoutOf(landmarks);
        line.middle = fit * middle;
        fit = levellingAbout(line, fit.rotation * options.up) * fit;
    }
    if (std::ranges::none_of(landmarks, &Landmark::hasHeight))
        fit.translation.z += middle.z - (fit * middle).z;
    return fit;
}

}  // namespace maquette::geo
