#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace maquette {

struct ZipEntry {
    const char* name;
    std::string_view bytes;
};

/// Writes a ZIP file, whole or not at all. Its bytes depend on the entries alone.
void writeZip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries);

}  // namespace maquette
