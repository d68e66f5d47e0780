#pragma once

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/base/textured_mesh.h"

namespace maquette {

/// Draws a model on the host, with no display: for reports, and to compare a model with a photo.
class ModelPainter {
public:
    /// `pages` are the mesh's own, decoded. Without them it shows the vertices' colours, and without those
    /// it is lit grey. With no faces it is drawn as points. The mesh must outlive the painter.
    ModelPainter(const TexturedMesh& mesh, std::vector<Image<Rgba8>> pages);

    enum class Look { Colors, Clay };

    /// One sample for each pixel, whose alpha is 0 where there is no surface. With `frontsOnly`, faces that
    /// turn their back are left out, so that a room's near walls do not hide what is in it.
    [[nodiscard]] Image<Rgba8> draw(const Pinhole& camera, const Rigid3f& cameraFromWorld,
                                    Look look = Look::Colors, bool frontsOnly = false) const;

private:
    [[nodiscard]] Image<Rgba8> drawPoints(const Pinhole& camera, const Rigid3f& cameraFromWorld) const;
    [[nodiscard]] Vec3f colorAt(int face, Vec3f weights) const;

    const TexturedMesh& mesh_;
    std::vector<Image<Rgba8>> pages_;
    std::unique_ptr<Backend> backend_ = makeCpuBackend();
    Buffer<Vec3f> positions_;
};

}  // namespace maquette
