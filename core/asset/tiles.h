#pragma once

#include <functional>

#include "core/asset/source.h"
#include "core/base/tile_tree.h"

namespace maquette {

struct TileLimits {
    /// The model is cut until no tile has more than these.
    int faces = 30'000;
    double texels = 1 << 21;
};

struct TileSink {
    /// Takes a tile's mesh, whose pages are still to be made from the images.
    std::function<void(const std::string& name, TexturedMesh mesh, const std::vector<Image<Rgba8>>& pages)>
        take;
    /// Called between steps, with the share that is done. It may throw.
    std::function<void(float progress)> checkpoint;
};

/// Cuts a model into four again and again. The smallest tiles have its own faces and texels; each of the
/// others has a quarter of those of its children. Tiles of any two levels meet without a gap. The model needs
/// normals.
[[nodiscard]] TileNode cutIntoTiles(Backend& backend, const BakeSource& source, const TileSink& sink,
                                    const TileLimits& limits = {});

}  // namespace maquette
