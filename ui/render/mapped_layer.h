#pragma once

#include "ui/render/layers.h"

namespace maquette {

/// A mesh under studio lights, with the maps of a `LitMesh`. Each may be null; the colours are its `atlas`.
/// In another shading, or without `uvs`, it is a plain mesh.
struct MappedLayer : MeshLayer {
    Attribute tangents;
    ArrayRef normalMap, occlusionMap;  ///< Rgba8.

    void draw(Renderer& renderer) const override;
};

}  // namespace maquette
