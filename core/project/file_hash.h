#pragma once

#include <filesystem>
#include <string>

namespace maquette {

/// As `hashOf` the file's contents, which need not fit into memory. Throws the Error `unreadable`.
[[nodiscard]] std::string hashOfFile(const std::filesystem::path& path);

/// A setting whose key ends in ".file" names a file. It is saved relative to the project, and results depend
/// on the file's contents rather than on its name.
[[nodiscard]] inline bool namesFile(const std::string& settingKey) {
    return settingKey.ends_with(".file") || settingKey.ends_with("_file");
}

}  // namespace maquette
