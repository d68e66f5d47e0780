#pragma once

#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {

/// What the XML of an E57 file says: a station for each scan, of which some have points, and the coordinate
/// system.
[[nodiscard]] GeometryExtras describeE57(const Source& source);

}  // namespace maquette::geometry_io
