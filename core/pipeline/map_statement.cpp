#include "core/pipeline/map_statement.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"

namespace maquette {
namespace {

std::string errorText(const SurveyErrors& errors) {
    return fmt::format("{:.3f} m on the level{}", errors.levelM,
                       errors.heightM ? fmt::format(" and {:.3f} m in height", *errors.heightM) : "");
}

std::vector<std::string> aboutCoordinates(const Workspace& workspace, bool isSurveyed) try {
    const MapFrame frame = mapFrameOf(workspace);
    const MapSystem& system = frame.system();
    const Vec3d origin = frame.origin();
    std::vector<std::string> lines{
        isSurveyed ? fmt::format("The model is in metres, with its origin at {:.0f}, {:.0f}, {:.0f} in {}.",
                                 origin.x, origin.y, origin.z, system.withUnits())
                   : fmt::format("The model lies in {}.", system.withUnits()),
        fmt::format("Heights are measured from {}.", system.heightsFrom)};
    if (const auto& change = frame.change())
        lines.push_back(
            change->method.empty()
                ? fmt::format("The change from {} keeps the datum, and is exact.", change->from)
                : fmt::format(
                      "The change from {} is by \"{}\", whose accuracy is {}. Errors are stated before it.",
                      change->from, change->method,
                      change->accuracyM ? fmt::format("{:g} m", *change->accuracyM) : "unknown"));
    return lines;
} catch (const Error& error) {
    return {error.what()};
}

std::string aboutPoint(const ControlError& point) {
    return fmt::format("Control point {}: off by {:.3f} m (east {:.3f}, north {:.3f}, up {:.3f}), from {}{}.",
                       point.name, norm(point.errorM), point.errorM.x, point.errorM.y, point.errorM.z,
                       counted(point.markCount, "mark"), point.used ? "" : "; not used in the fit");
}

}  // namespace

std::string accuracyStatement(const Georeference& reference) {
    if (const SurveyErrors checks = errorsOf(reference, true); checks.count > 0)
        return fmt::format("Accuracy at {}, as a root mean square: {}.{}",
                           counted(checks.count, "check point"), errorText(checks),
                           checks.heightM ? "" : " Heights are unchecked.");
    return errorsOf(reference, false).count > 0 ? "The accuracy is unchecked: there are no check points, and "
                                                  "points that shaped the model cannot "
                                                  "test it. Name some in control.check."
                                                : "The accuracy is unchecked: there are no check points, and "
                                                  "GPS can be off as a whole by more "
                                                  "than its fit shows.";
}

std::vector<std::string> mapStatement(const Workspace& workspace) {
    if (!hasMapSystem(workspace)) return {};
    const auto reference = georeferenceOf(workspace);
    std::vector<std::string> lines = aboutCoordinates(workspace, reference != nullptr);
    if (!reference) return lines;
    if (reference->gpsCount > 0)
        lines.push_back(fmt::format("The GPS of {} is off by {:.2f} m on the level{}.",
                                    counted(reference->gpsCount, "photo"), reference->gpsAcrossM,
                                    reference->gpsHeightM > 0
                                        ? fmt::format(" and {:.2f} m in height", reference->gpsHeightM)
                                        : ", and has no heights"));
    for (const ControlError& point : reference->control)
        if (point.markCount >= 2) lines.push_back(aboutPoint(point));
    if (const SurveyErrors fitted = errorsOf(*reference, false); fitted.count > 0)
        lines.push_back(
            fmt::format("The {} control points in use are off by {}.", fitted.count, errorText(fitted)));
    lines.push_back(accuracyStatement(*reference));
    return lines;
}

}  // namespace maquette
