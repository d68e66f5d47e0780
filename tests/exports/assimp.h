#pragma once

#include <filesystem>
#include <optional>

#include "core/base/textured_mesh.h"

namespace maquette::test {

[[nodiscard]] bool hasAssimp();

/// A mesh as the program `assimp` understands it, with its pages; nothing if it fails. Colours of vertices
/// are the numbers in the file, whatever their colour space.
[[nodiscard]] std::optional<TexturedMesh> readWithAssimp(const std::filesystem::path& path);

}  // namespace maquette::test
