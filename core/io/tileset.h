#pragma once

#include <filesystem>

#include "core/base/similarity.h"
#include "core/base/textured_mesh.h"
#include "core/base/tile_tree.h"

// 3D Tiles 1.1. The tiles' own frame has z up, and the metre for its unit.
namespace maquette {

inline constexpr const char* kTilesetFile = "tileset.json";
inline constexpr const char* kTilesFolder = "tiles";

void writeTile(const std::filesystem::path& folder, const std::string& name, TexturedMesh mesh);

/// `placeFromTiles` leads to earth-centred coordinates or, for a model that is on no map, to any others.
void writeTileset(const std::filesystem::path& folder, const TileNode& root,
                  const Similarity& placeFromTiles);

}  // namespace maquette
