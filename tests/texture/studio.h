#pragma once

#include "core/texture/texture.h"

namespace maquette::test {

/// A patterned floor at z = 0 from -1 to 1, with a red plate above it, and six photos from above whose pixels
/// are traced exactly.
struct Studio {
    static constexpr float kPlateHeight = 0.5f, kPlateHalfWidth = 0.2f;

    /// A textured mesh with its pages as pixels.
    struct Result {
        TexturedMesh mesh;
        std::vector<Image<Rgba8>> pages;
        TextureFigures figures;
        std::vector<StepRecord> steps;

        [[nodiscard]] Vec3f colorAtCentre(std::size_t face) const;
        /// The differences from the truth at the faces' centres, in levels, from the least to the greatest.
        [[nodiscard]] std::vector<float> errors(float gain = 1) const;
        [[nodiscard]] int facesFrom(int photo) const;
    };

    explicit Studio(int floorCells = 64);

    [[nodiscard]] static Vec3f trueColor(Vec3f point);
    /// Changes every pixel of a photo; `change` gets its place and colour.
    void retouch(int photo, const std::function<Rgba8(Vec2i, Rgba8)>& change);
    /// Changes the pixels of a photo that show the floor within 0.2 of the point.
    void cover(int photo, Vec2f point, Rgba8 color);
    [[nodiscard]] Result texture(Backend& backend, const TextureOptions& options = {},
                                 Watch watch = Watch::None) const;

    Geometry mesh;
    std::vector<TextureCamera> cameras;
    std::vector<Image<Rgba8>> photos;
};

}  // namespace maquette::test
