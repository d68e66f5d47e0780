#pragma once

#include "core/base/error.h"
#include "core/base/image.h"
#include "core/base/lit_mesh.h"
#include "core/io/geometry_file.h"

// Meshes with their texture, as files.
namespace maquette {

/// GLB, whose y is always up.
[[nodiscard]] bool isGltf(const std::filesystem::path& path);

/// Throws the Error `unknown_format` unless `writeModel` knows the extension.
void checkModelOutput(const std::filesystem::path& path);

/// The files that `writeModel` puts beside an OBJ: its materials, then its pages. Their names are plain
/// ASCII, since readers split the lines that name them at spaces.
[[nodiscard]] std::vector<std::filesystem::path> companionFiles(const std::filesystem::path& path,
                                                                std::size_t pageCount);

/// Writes GLB or OBJ with the texture, and the other formats of `writeGeometry` with the vertices' colours.
/// No file appears until all are written. Returns warnings about what the format cannot hold.
std::vector<Warning> writeModel(const std::filesystem::path& path, const TexturedMesh& mesh,
                                const GeometryExtras& extras = {});

/// Throws the Error `unknown_format` unless it names a GLB or an OBJ.
void checkLitModelOutput(const std::filesystem::path& path);
/// Beside an OBJ: its material, then its maps of colour, normals and occlusion.
[[nodiscard]] std::vector<std::filesystem::path> litCompanionFiles(const std::filesystem::path& path);
void writeLitModel(const std::filesystem::path& path, const LitMesh& mesh);

/// The mesh's pages as pixels.
[[nodiscard]] std::vector<Image<Rgba8>> decodePages(const TexturedMesh& mesh);

}  // namespace maquette
