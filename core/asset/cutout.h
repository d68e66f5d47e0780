#pragma once

#include <span>

#include "core/asset/source.h"

namespace maquette::asset {

/// A mesh with the pixels of its pages.
struct PaintedMesh {
    TexturedMesh mesh;
    std::vector<Image<Rgba8>> pages;
};

/// The area that a face has on its page.
[[nodiscard]] double texelsOf(const BakeSource& source, int face);

/// Those faces, with pages of their own into which their texels are copied as they are.
[[nodiscard]] PaintedMesh cutoutOf(const BakeSource& source, std::span<const int> faces);

/// Its faces and pages join the whole's, and share no vertex with them.
void addTo(PaintedMesh& whole, PaintedMesh part);

}  // namespace maquette::asset
