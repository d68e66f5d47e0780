#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/base/geo_keys.h"

namespace maquette::geo {

/// The system as WKT. It is empty if the keys name none; also if they cannot be understood, or PROJ or
/// libgeotiff is missing, and then `crs_dropped` about `subject` is added to `warnings`.
[[nodiscard]] std::string wktOf(const GeoKeys& keys, const std::string& subject,
                                std::vector<Warning>& warnings);

}  // namespace maquette::geo
