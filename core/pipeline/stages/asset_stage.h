#pragma once

#include "core/base/lit_mesh.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {

struct AssetLevels {
    std::vector<LitMesh> levels;  ///< In the world, the finest first.
};
void transfer(Archive& archive, AssetLevels& asset);

inline constexpr Port<AssetLevels> kAsset{{"asset", kTexturedMesh.format}};

}  // namespace maquette
