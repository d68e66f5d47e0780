#include "core/geo/survey.h"

#include <fmt/core.h>

#include <filesystem>

#include "core/base/file_setting.h"
#include "core/base/listing.h"

namespace maquette {

std::vector<Setting> GeoOptions::settings() {
    return {
        flagSetting("gps.enabled", useGps, "Takes scale, up and the place on the map from the photos' GPS."),
        fileSetting("control.file", controlFile,
                    "A list of control points, laid out as OpenDroneMap's gcp_list.txt."),
        realSetting("control.accuracy", controlAccuracyM, 0.0001, 100,
                    "How exactly the control points were surveyed, in metres."),
        fileSetting("gps.file", gpsFile,
                    "A list of the photos' positions, laid out as OpenDroneMap's geo.txt. It takes the place "
                    "of their GPS."),
        flagSetting("georeference.travel", mayTravel,
                    "Allows for a rolling shutter on a moving camera, where the survey shows one.")};
}

SurveyErrors errorsOf(const Georeference& reference, bool ofCheckPoints) {
    SurveyErrors errors;
    double level = 0, height = 0, withHeight = 0;
    for (const ControlError& point : reference.control) {
        if (point.markCount < 2 || !(ofCheckPoints ? point.isCheck : point.used)) continue;
        ++errors.count;
        level += square(point.errorM.x) + square(point.errorM.y);
        if (point.hasHeight) height += square(point.errorM.z), ++withHeight;
    }
    if (errors.count > 0) errors.levelM = std::sqrt(level / errors.count);
    if (withHeight > 0) errors.heightM = std::sqrt(height / withHeight);
    return errors;
}

Warning badGpsWarning(const std::vector<std::string>& names, const char* problem) {
    return {"bad_gps", fmt::format("The GPS position of {} {}, and is ignored.", someOf(names), problem)};
}

}  // namespace maquette
