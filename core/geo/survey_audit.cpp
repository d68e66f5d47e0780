#include "core/geo/survey_audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/listing.h"
#include "core/base/statistics.h"
#include "core/base/text.h"

namespace maquette::geo {
namespace {

/// A phone errs by 5 m under an open sky and by three times that between houses; in height, by twice as much.
constexpr double kWorstReceiverM = 20, kWorstReceiverHeightM = 40;
/// Slips spoil a measurement here and there. If more than this share disagree, the model is as likely at
/// fault.
constexpr double kMostLeftOut = 0.25;
/// Control may be off by this many times its stated accuracy. That is often left at its default, so it may
/// also be off by this share of its spread, or by as much as points from a map or a hand-held receiver are.
constexpr double kErrorPerAccuracy = 3, kErrorPerSpread = 0.02, kRoughControlM = 2;

double toleratedErrorM(double accuracyM, double spreadM) {
    return std::max({kErrorPerAccuracy * accuracyM, kErrorPerSpread * spreadM, kRoughControlM});
}

bool areTooMany(std::size_t leftOut, std::size_t used) {
    return double(leftOut) > maxOf(1.0, kMostLeftOut * double(leftOut + used));
}

}  // namespace

Finding auditGps(const MapFit& fit, const std::vector<int>& leftOut) {
    const auto used = std::size_t(std::ranges::count(fit.agrees, true));
    Finding finding{.name = "gps_fit",
                    .passed = fit.acrossM <= kWorstReceiverM && fit.heightM <= kWorstReceiverHeightM &&
                              !areTooMany(leftOut.size(), used),
                    .message = fmt::format("The cameras of {} lie {:.2f} m from their GPS",
                                           counted(used, "photo"), std::hypot(fit.acrossM, fit.heightM))};
    finding.message +=
        leftOut.empty() ? "." : fmt::format(", and {} more too far to use it.", leftOut.size());
    if (finding.passed) return finding;
    finding.message +=
        " A receiver errs less, so cameras may be misplaced. If the GPS is what is wrong, set "
        "gps.enabled=false.";
    finding.photos = leftOut;
    return finding;
}

Finding auditControl(const std::vector<Landmark>& used, const std::vector<std::string>& leftOut,
                     double accuracyM) {
    const Layout layout = layoutOf(used);
    const double errorM = rmsErrorM(used), spreadM = std::hypot(layout.alongM, layout.besideM);
    Finding finding{
        .name = "control_fit",
        .passed = errorM <= toleratedErrorM(accuracyM, spreadM) && !areTooMany(leftOut.size(), used.size()),
        .message = fmt::format("{} control points, {:.1f} m from their middle, are off by {:.3f} m",
                               used.size(), spreadM, errorM)};
    finding.message += leftOut.empty() ? "." : fmt::format("; the photos contradict {}.", someOf(leftOut));
    if (!finding.passed)
        finding.message += " Check their coordinates and marks; if those are right, the model is bent.";
    return finding;
}

Finding auditCheckPoints(const std::vector<Landmark>& checks, const std::vector<Vec3d>& ground,
                         double accuracyM, bool isByGps) {
    const double errorM = rmsErrorM(checks), spreadM = radiusHolding(ground, medianPoint(ground), 0.5);
    Finding finding{.name = "control_check",
                    .passed = isByGps ? levelErrorM(checks) <= kWorstReceiverM
                                      : errorM <= toleratedErrorM(accuracyM, spreadM),
                    .message = fmt::format("The model misses {}, kept out of the fit, by {:.3f} m.",
                                           counted(checks.size(), "check point"), errorM)};
    if (!finding.passed)
        finding.message += " Check the coordinates and marks; if those are right, the model is bent.";
    return finding;
}

Finding auditLayout(const Layout& layout, RollSource source) {
    const char* outcome =
        source == RollSource::Control ? "which fixes the roll about it."
        : source == RollSource::Gps
            ? "so the roll about it is taken from the GPS."
            : "which does not fix the roll about it: that is judged from the photos, and may be "
              "degrees off. Add a point well to one side.";
    return {
        .name = "control_layout",
        .passed = source != RollSource::Photos,
        .message = fmt::format("The control points lie {:.2f} m from one line, {}", layout.besideM, outcome)};
}

Finding auditPlace(const std::vector<Landmark>& cameras) {
    std::vector<double> rises;
    for (const Landmark& camera : cameras)
        if (camera.hasHeight) rises.push_back(errorOf(camera, {}).z);
    const double shiftM = median(rises), levelM = levelErrorM(cameras);
    double sum = 0;
    for (const double rise : rises) sum += square(rise - shiftM) / double(rises.size());
    Finding finding{.name = "control_against_gps",
                    .passed = levelM <= kWorstReceiverM && std::sqrt(sum) <= kWorstReceiverHeightM,
                    .message = fmt::format(
                        "The control points put the cameras {:.2f} m from their GPS on the level", levelM)};
    finding.message += rises.empty()
                           ? "."
                           : fmt::format(", and {:.2f} m {} it, give or take {:.2f} m.", std::abs(shiftM),
                                         shiftM > 0 ? "below" : "above", std::sqrt(sum));
    if (!finding.passed)
        finding.message +=
            " Check their coordinate system, and that they were marked in photos of this size.";
    return finding;
}

double levelErrorM(const std::vector<Landmark>& landmarks) {
    std::vector<Landmark> flat = landmarks;
    for (Landmark& landmark : flat) landmark.hasHeight = false;
    return rmsErrorM(flat);
}

}  // namespace maquette::geo
