#pragma once

#include "core/geo/map_fit.h"
#include "core/geo/survey.h"

// How far each GPS position is trusted. In all lists here, fixes and landmarks are in one order.
namespace maquette::geo {

/// A receiver that states no accuracy is not trusted further than this, however well it fits.
inline constexpr double kLeastUnstatedDeviationM = 0.1;

/// Along each axis. Stated accuracies set the proportions, and are widened together until they cover the
/// errors against the model, which lies on the map. The other fixes get the error that they have among them.
[[nodiscard]] std::vector<Vec3d> deviationsOf(const std::vector<GpsFix>& fixes,
                                              const std::vector<Landmark>& landmarks);

/// If accuracies are stated, weighs the landmarks by those deviations or, while there are none, by what is
/// stated. It then returns the stated accuracy of the better fixes, if that is under a metre.
[[nodiscard]] std::optional<double> weighLandmarks(std::vector<Landmark>& landmarks,
                                                   const std::vector<GpsFix>& fixes,
                                                   const std::vector<Vec3d>& deviations);

}  // namespace maquette::geo
