#pragma once

#include "core/io/geometry/reading.h"
#include "core/io/geometry/writing.h"

namespace maquette::geometry_io {

/// The source's file as the program pdal writes it in another format. The two names give the formats, and
/// nothing else. Throws the Errors `no_pdal`, `pdal_failed`, `unwritable` and `bad_geometry`.
[[nodiscard]] std::string translateWithPdal(const Source& source, const char* inName, const char* outName,
                                            const std::vector<std::string>& options);

/// Throws the Error `no_pdal` about that file, unless the program can be started.
void requirePdal(const std::filesystem::path& path);

/// The points as pdal writes them, from a LAS file. Throws `no_pdal`, `pdal_failed` and `unwritable`.
[[nodiscard]] std::string encodeWithPdal(const Output& output, const char* outName,
                                         const std::vector<std::string>& options);

}  // namespace maquette::geometry_io
