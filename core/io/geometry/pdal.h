#pragma once

#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {

/// The source's file as the program pdal writes it in another format. The two names give the formats, and
/// nothing else. Throws the Errors `no_pdal`, `pdal_failed`, `unwritable` and `bad_geometry`.
[[nodiscard]] std::string translateWithPdal(const Source& source, const char* inName, const char* outName,
                                            const std::vector<std::string>& options);

}  // namespace maquette::geometry_io
