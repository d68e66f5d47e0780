#pragma once

#include "core/base/finding.h"
#include "core/geo/control_fit.h"
#include "core/geo/survey.h"

// Tests of a solve against what was measured in the field.
namespace maquette::geo {

/// `gps_fit`: the cameras lie as near to their GPS as a receiver errs, and few positions had to be left out.
/// `leftOut` has those photos.
[[nodiscard]] Finding auditGps(const MapFit& fit, const std::vector<int>& leftOut);

/// `control_fit`: the points that were used fit the model, and few had to be left out. `leftOut` names those
/// that the photos contradict.
[[nodiscard]] Finding auditControl(const std::vector<Landmark>& used, const std::vector<std::string>& leftOut,
                                   double accuracyM);

/// `control_check`: the points that were kept out of the fit lie as near as control points must, or with
/// `isByGps` as near as a receiver errs. `ground` gives the size of the site.
[[nodiscard]] Finding auditCheckPoints(const std::vector<Landmark>& checks, const std::vector<Vec3d>& ground,
                                       double accuracyM, bool isByGps);

enum class RollSource { Control, Gps, Photos };

/// `control_layout`: something that was measured fixes the roll about the control points' line.
[[nodiscard]] Finding auditLayout(const Layout& layout, RollSource source);

/// `control_against_gps`: the control points have put the cameras where their GPS is. The landmarks are in
/// one frame. A shift in height is no fault, as heights are measured from many things.
[[nodiscard]] Finding auditPlace(const std::vector<Landmark>& cameras);

/// The root mean square error on the level.
[[nodiscard]] double levelErrorM(const std::vector<Landmark>& landmarks);

}  // namespace maquette::geo
