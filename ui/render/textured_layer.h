#pragma once

#include "core/base/textured_mesh.h"
#include "ui/render/layers.h"

namespace maquette {

/// The faces of one page of an atlas, ready to draw.
struct DrawnPage {
    ArrayRef positions, normals, uvs, faces;
    ArrayRef atlas;
    ArrayRef tints;        ///< Rgba8: takes the levelling out again, with 128 for no change.
    ArrayRef photoColors;  ///< Rgba8: stands for each face's photo.

    [[nodiscard]] MeshLayer layer() const;
};

/// Decodes the pages, so call it off the GUI thread.
[[nodiscard]] std::vector<DrawnPage> drawnPages(const TexturedMesh& mesh);

/// A mesh whose colours come from its pages, if it has any. In another shading it is a plain mesh.
struct TexturedLayer : MeshLayer {
    enum class Look { Texture, Unlevelled, Photos };

    std::vector<DrawnPage> pages;
    Look look = Look::Texture;

    void draw(Renderer& renderer) const override;
};

}  // namespace maquette
