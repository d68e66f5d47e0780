#pragma once

#include "core/base/photo_info.h"
#include "core/geo/survey.h"

namespace maquette {

enum class GpsPlane {
    Utm,    ///< The photos' zone. It needs PROJ.
    Rough,  ///< Metres from the photos' middle, good enough to find neighbours.
};

/// The photos' GPS in the plane, without the positions that are plainly wrong, which it warns of.
[[nodiscard]] Survey gpsSurvey(const std::vector<std::string>& names, const std::vector<PhotoInfo>& infos,
                               std::vector<Warning>& warnings, GpsPlane plane = GpsPlane::Utm);

}  // namespace maquette
