#include "core/geo/held_map.h"

#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/geo/check_points.h"
#include "core/geo/tangent_frame.h"

namespace maquette::geo {
namespace {

/// A fit always lies nearer to its own measurements than the truth does, so only this factor tells.
constexpr double kClearlyWorse = 2;

double totalOf(const SurveyErrors& errors) {
    return std::hypot(errors.levelM, errors.heightM.value_or(0));
}

/// The adjusted cameras are the best fit, so their errors and the way to the held ones add as squares.
void addGpsErrors(Georeference& reference, const SparseModel& held, const SparseModel& adjusted,
                  const std::vector<GpsFix>& fixes) {
    double level = 0, height = 0;
    for (const GpsFix& fix : fixes) {
        const Vec3d move = held.photos[fix.photo].cameraFromWorld.centre() -
                           adjusted.photos[fix.photo].cameraFromWorld.centre();
        level += (square(move.x) + square(move.y)) / double(fixes.size());
        height += square(move.z) / double(fixes.size());
    }
    reference.gpsAcrossM = std::sqrt(square(reference.gpsAcrossM) + level);
    if (reference.gpsHeightM > 0) reference.gpsHeightM = std::sqrt(square(reference.gpsHeightM) + height);
}

}  // namespace

bool takeOrigin(GeoResult& result, const Georeference& earlier) {
    // Farther out, single precision would cost the model its detail.
    constexpr double kFarthestInRadii = 10;
    if (!result.georeference) return false;
    Georeference& reference = *result.georeference;
    if (!earlier.isTangent || reference.crs.name != earlier.crs.name || reference.crs.wkt != earlier.crs.wkt)
        return false;
    if (reference.origin == earlier.origin) return true;
    std::vector<Vec3d> centres;
    for (const PhotoPose& photo : result.model.photos) centres.push_back(photo.cameraFromWorld.centre());
    const Vec3d offset = reference.origin - earlier.origin;
    if (norm(offset) > kFarthestInRadii * radiusHolding(centres, {}, 1)) return false;
    const TangentFrame now(reference.crs, reference.origin), then(earlier.crs, earlier.origin);
    transform(result.model, now.isOnEarth() ? then.from(now) : Similarity{.translation = offset});
    reference.origin = earlier.origin;
    return true;
}

std::optional<GeoResult> heldOnTheMap(const SparseModel& held, const GeoResult& adjusted,
                                      const Survey& survey, double controlAccuracyM) {
    const Georeference& best = *adjusted.georeference;
    GeoResult result{held, best};
    Georeference& reference = *result.georeference;
    // The control points did not shape the held model as they are now, so they are measured as checks are.
    reference.control.clear();
    if (!best.control.empty()) measureCheckPoints(result, survey, controlAccuracyM);
    if (reference.control.size() != best.control.size()) return {};
    for (std::size_t i = 0; i < best.control.size(); ++i) {
        reference.control[i].isCheck = false;
        reference.control[i].used = best.control[i].used;
    }
    if (best.gpsCount > 0) addGpsErrors(reference, held, adjusted.model, survey.fixes);

    const SurveyErrors own = errorsOf(reference, false), least = errorsOf(best, false);
    const bool fits = least.count > 0
                          ? own.count == least.count &&
                                totalOf(own) <= kClearlyWorse * maxOf(totalOf(least), controlAccuracyM)
                          : std::hypot(reference.gpsAcrossM, reference.gpsHeightM) <=
                                kClearlyWorse * std::hypot(best.gpsAcrossM, best.gpsHeightM);
    if (!fits) return {};
    result.warnings = adjusted.warnings;
    result.findings = adjusted.findings;
    for (Finding& finding : result.findings)
        if (finding.name == (least.count > 0 ? "control_fit" : "gps_fit"))
            finding.message +=
                " That is the best fit; the cameras stay where they were, and fit nearly as well.";
    return result;
}

}  // namespace maquette::geo
