#pragma once

#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {

namespace e57 {
/// Each page of the file ends with a checksum.
inline constexpr std::size_t kHeaderBytes = 48, kPageBytes = 1024, kChecksumBytes = 4;

[[nodiscard]] std::string xmlOf(const Source& source);
}  // namespace e57

/// What the XML of an E57 file says: a station for each scan, of which some have points, and the coordinate
/// system.
[[nodiscard]] GeometryExtras describeE57(const Source& source);

}  // namespace maquette::geometry_io
