#pragma once

#include "core/base/photo_info.h"
#include "core/geo/survey.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {

struct ControlChange;

/// Only if the cameras lie on the map. The capture's frame then touches the map at the origin.
inline constexpr Port<Georeference> kGeoreference{{"georeference", 2}};
void transfer(Archive& archive, Georeference& reference);

/// The GPS and the control points of these photos, as far as the options want them. Marks in the photos of
/// `otherNames` are passed over without a warning. Throws `unreadable`, `bad_positions` or `bad_control`.
[[nodiscard]] Survey readSurvey(const std::vector<std::string>& names, const std::vector<PhotoInfo>& infos,
                                const std::vector<std::string>& otherNames, const GeoOptions& options,
                                std::vector<Warning>& warnings, const std::vector<ControlChange>& changes);

}  // namespace maquette
