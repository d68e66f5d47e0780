#pragma once

#include "core/geo/survey.h"
#include "core/geo/tangent_frame.h"

namespace maquette::geo {

/// Photos see a Cartesian space, in which a map is curved and its scale varies. So they are fitted to the
/// survey in a tangent frame: one amid the GPS, and one amid the control points.
class TangentSurvey {
public:
    /// Brings the survey's positions into those frames. Each frame's origin is added, so that they stay near
    /// the map's numbers.
    explicit TangentSurvey(Survey& survey);

    /// Nothing if no way leads from the one system to the other.
    [[nodiscard]] std::optional<std::vector<Vec3d>> controlFromGps(std::vector<Vec3d> positions) const;

    /// Takes a model that lies in one of the frames, less the reference's origin. It moves that origin to
    /// whole metres on the map, raised by `heightShiftM`, and the model into the tangent frame there.
    void settle(SparseModel& model, Georeference& reference, bool isByControl, double heightShiftM) const;

private:
    Crs gpsCrs_, controlCrs_;
    Vec3d gpsMiddle_, controlMiddle_;
    std::optional<TangentFrame> gps_, control_;
};

}  // namespace maquette::geo
