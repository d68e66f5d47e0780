#pragma once

#include "core/project/project.h"

namespace maquette {

/// The range scans at a path, not yet hashed. Empty for a folder that is rather one of photos, of which it
/// has `photoCount`. Within a folder it passes over TXT files, over CSV files beside other formats, and over
/// Maquette's own models beside other scans.
[[nodiscard]] std::vector<Input> findScans(const std::filesystem::path& path, std::size_t photoCount);

/// A shell's pattern names every file of one type in a folder, and so an export that lies among the scans.
/// This drops it.
void dropExportsAmongScans(std::vector<Input>& inputs);

}  // namespace maquette
