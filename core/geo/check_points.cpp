#include "core/geo/check_points.h"

#include <algorithm>

#include "core/geo/reprojection.h"
#include "core/geo/survey_audit.h"
#include "core/geo/surveyed_model.h"
#include "core/geo/tangent_frame.h"

namespace maquette::geo {

Survey takeCheckPoints(Survey& survey, const std::vector<std::string>& names,
                       std::vector<Warning>& warnings) {
    Survey checks{.photoNames = survey.photoNames, .controlCrs = survey.controlCrs};
    for (const std::string& name : names)
        if (std::ranges::count(survey.control, name, &ControlPoint::name) == 0)
            warnings.push_back(
                {"bad_control", "control.check names " + name + ", which is no control point."});
    const auto isCheck = [&](const ControlPoint& point) { return std::ranges::count(names, point.name) > 0; };
    std::ranges::copy_if(survey.control, std::back_inserter(checks.control), isCheck);
    std::erase_if(survey.control, isCheck);
    return checks;
}

void measureCheckPoints(GeoResult& result, Survey checks, double accuracyM) {
    if (!result.georeference || checks.control.empty()) return;
    Georeference& reference = *result.georeference;
    std::vector<Vec3d> surveyed;
    for (const ControlPoint& point : checks.control) surveyed.push_back(point.position);
    const auto onMap = reprojected(surveyed, checks.controlCrs, reference.crs);
    if (!onMap)
        result.warnings.push_back({"bad_control",
                                   "The check points test nothing, as no way leads from their coordinate "
                                   "system to that of the GPS."});
    const TangentFrame frame(reference.crs, reference.origin);
    const bool isByGps = reference.control.empty();
    std::vector<Landmark> landmarks;
    for (std::size_t i = 0; onMap && i < onMap->size(); ++i) {
        ControlPoint& point = checks.control[i];
        const auto position = locate(point, result.model, checks.photoNames, result.warnings);
        reference.control.push_back({point.name, false, int(point.marks.size()), {}, point.hasHeight, true});
        if (!position) continue;
        Vec3d place = (*onMap)[i];
        if (!point.hasHeight) place.z = frame.toMap(*position).z;
        landmarks.push_back({*position, frame.fromMap(place), point.hasHeight});
        reference.control.back().errorM = -errorOf(landmarks.back(), {});
    }
    if (landmarks.empty()) return;
    std::vector<Vec3d> ground;
    for (const TiePoint& point : result.model.points) ground.push_back(point.position);
    result.findings.push_back(auditCheckPoints(landmarks, ground, accuracyM, isByGps));
}

}  // namespace maquette::geo
