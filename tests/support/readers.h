#pragma once

#include <QJsonObject>
#include <filesystem>
#include <vector>

// Readers from npm, which .ci/run installs and names in NODE_PATH.
namespace maquette::test {

[[nodiscard]] bool hasNodeReaders();

/// The errors and warnings of Khronos's validator; empty if it has none.
[[nodiscard]] QString gltfComplaints(const std::vector<std::filesystem::path>& files);

/// What read_tiles.js finds; empty if it fails.
[[nodiscard]] QJsonObject readTileset(const std::filesystem::path& file);

}  // namespace maquette::test
