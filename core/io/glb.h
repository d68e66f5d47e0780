#pragma once

#include <filesystem>

#include "core/base/lit_mesh.h"

namespace maquette {

/// Binary glTF 2.0, with one primitive for each page, or with the vertices' colours if there are no pages.
/// Positions are written as they are, and the origin as the node's translation. Throws the Errors `no_faces`,
/// `too_large` and `unwritable`.
void writeGlb(const std::filesystem::path& path, const TexturedMesh& mesh);
/// The same with tangents and a lit material. The mesh's extras have its error.
void writeGlb(const std::filesystem::path& path, const LitMesh& mesh);

}  // namespace maquette
