#pragma once

#include "core/base/photo_info.h"
#include "core/geo/survey.h"

namespace maquette {

/// The photos' GPS in their UTM zone, without the positions that are plainly wrong, which it warns of.
[[nodiscard]] Survey gpsSurvey(const std::vector<std::string>& names, const std::vector<PhotoInfo>& infos,
                               std::vector<Warning>& warnings);

}  // namespace maquette
