#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace maquette {

/// Throws the Error `unknown_format`, with that cause, unless the name ends in one of the extensions.
void requireExtension(const std::filesystem::path& path, std::vector<std::string> extensions,
                      const char* cause);

}  // namespace maquette
