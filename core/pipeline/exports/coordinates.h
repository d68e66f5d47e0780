#pragma once

#include "core/pipeline/export.h"

// Exports in the map's coordinates, and the file beside them that names their system and their offset.
namespace maquette {

/// The export's parts, with that file if it is to be written, or if an earlier export has left one.
[[nodiscard]] std::optional<Parts> partsWithOffset(const Export& one, const Project& project,
                                                   const std::filesystem::path& path,
                                                   ExportCoordinates coordinates);

/// These bring it from the world into the job's coordinates, and write that file if they have one.
void placeForExport(const ExportJob& job, Geometry& geometry, UpAxis up);
/// Throws `bad_output` for a system in which a camera's pose means nothing.
void placeForExport(const ExportJob& job, SparseModel& model);

}  // namespace maquette
