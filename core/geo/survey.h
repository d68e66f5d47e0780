#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/setting.h"
#include "core/base/sparse_model.h"
#include "core/geo/crs.h"

// What georeferencing takes and gives; `GeoSolver` does the work.
namespace maquette {

struct GeoOptions {
    bool useGps = true;
    std::string controlFile;
    double controlAccuracyM = 0.02;
    std::string gpsFile;
    bool mayTravel = true;

    [[nodiscard]] std::vector<Setting> settings();
};

/// Where a photo's GPS puts it.
struct GpsFix {
    int photo = 0;
    Vec3d position;
    bool hasHeight = true;
    double acrossM = 0, heightM = 0;  ///< Its deviations, as the receiver states them; 0 if it does not.
};

/// A surveyed point, and where it is marked in the photos.
struct ControlPoint {
    std::string name;
    Vec3d position;
    bool hasHeight = true;
    std::vector<Observation> marks;
};

/// What was measured in the field. The two kinds of measurement each have their own system.
struct Survey {
    std::vector<std::string> photoNames;  ///< For messages.
    geo::Crs gpsCrs, controlCrs;
    std::vector<GpsFix> fixes;
    std::vector<ControlPoint> control;
    std::vector<double> timesS;  ///< When each photo was taken; empty unless all tell.
};

struct ControlError {
    std::string name;
    bool used = false;
    int markCount = 0;  ///< Of those in placed photos that agree. With fewer than two there is no error.
    Vec3d errorM;       ///< Where the marks meet, less where the point was surveyed.
    bool hasHeight = true;
    bool isCheck = false;
};

/// Ties a model to the map. Near the origin, adding that to a position gives its coordinates in `crs`.
struct Georeference {
    geo::Crs crs;
    Vec3d origin;
    int gpsCount = 0;                       ///< The photos whose GPS was used.
    double gpsAcrossM = 0, gpsHeightM = 0;  ///< Root mean square errors; the second is 0 without heights.
    std::vector<ControlError> control;
    /// The model is in the `TangentFrame` at the origin. Earlier releases solved in the map's own
    /// coordinates.
    bool isTangent = true;
};

/// Root mean square errors.
struct SurveyErrors {
    int count = 0;  ///< Of the points that could be located.
    double levelM = 0;
    std::optional<double> heightM;  ///< Of those that have a height.
};
/// Those of the check points, or else of the control points in use.
[[nodiscard]] SurveyErrors errorsOf(const Georeference& reference, bool ofCheckPoints);

/// The warning `bad_gps` about these photos. `problem` completes "The GPS position of a.jpg".
[[nodiscard]] Warning badGpsWarning(const std::vector<std::string>& names, const char* problem);

}  // namespace maquette
