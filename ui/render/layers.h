#pragma once

#include <QRectF>

#include "core/base/lens.h"
#include "ui/render/layer.h"

namespace maquette {

enum class Shading {
    Color,      ///< The paint as it is: photos bring their own light.
    Lit,        ///< The paint under studio lights.
    Wireframe,  ///< For points, the same as `Lit`.
    Normals,
};

struct PointsLayer : Layer {
    Attribute positions;
    Attribute normals;     ///< Optional.
    Attribute footprints;  ///< Optional: floats, in the model's units. Near points grow to cover theirs.
    Paint paint;
    Shading shading = Shading::Color;
    float sizePx = 2;

    void draw(Renderer& renderer) const override;
    bool isSolid() const override { return true; }
    const ColorScale* legend() const override { return paint.values ? &paint.scale : nullptr; }
    std::vector<Vec3f> samplePositions(Transfer& transfer) const override;
};

/// The more points, the smaller each can be and still leave no gaps.
[[nodiscard]] inline float pointSizeFor(int count) {
    return count < 100'000 ? 3 : count < 2'000'000 ? 2 : 1;
}

/// Without normals, faces are flat. The back of a face is grey.
struct MeshLayer : PointsLayer {
    ArrayRef faces;  ///< Vec3i. Without it, every three positions are a face.
    Attribute uvs;   ///< Optional: Vec2f, from 0 to 1 across `atlas`, whose first row is at 0.
    ArrayRef atlas;  ///< Rgba8.

    void draw(Renderer& renderer) const override;
};

/// One segment for each element of `from` and `to`, which may be two fields of one array.
struct LinesLayer : Layer {
    Attribute from, to;
    Paint paint;
    float widthPx = 1;

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return paint.values ? &paint.scale : nullptr; }
};

struct Segment {
    Vec3f from, to;
    QRgb abgr = 0;  ///< Laid out as Rgba8.

    Segment(Vec3f start, Vec3f end, QColor color)
        : from(start), to(end), abgr(qRgba(color.blue(), color.green(), color.red(), color.alpha())) {}
};

[[nodiscard]] LinesLayer linesOf(const std::vector<Segment>& segments, float widthPx = 1);

enum class ImageContent {
    Colors,   ///< Rgba8; what is masked out is tinted red.
    Values,   ///< One to four floats, or single bytes that count from 0 to 1, through the scale.
    Normals,  ///< Three or four floats, in a camera's frame.
    Mask,     ///< Single bytes; it tints what lies under its zeros red.
};

/// A picture in the plane z = 0.
struct ImageLayer : Layer {
    ArrayRef pixels;
    ImageContent content = ImageContent::Colors;
    QRectF area;  ///< Where it lies; by default from the origin, one unit for each pixel.
    ColorScale scale;
    bool hidesZero = false;  ///< For values where 0 means unknown.
    float opacity = 1;

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return content == ImageContent::Values ? &scale : nullptr; }
};

struct CameraGlyph {
    int photo = 0;
    Rigid3f cameraFromWorld;
    Lensf lens;
    QColor color;  ///< Invalid for the usual one.

    [[nodiscard]] Vec2f tanHalfView() const {
        return {float(lens.width) / (2 * lens.fx), float(lens.height) / (2 * lens.fy)};
    }
};

/// A pyramid for each camera, sized by how far apart they stand.
struct CamerasLayer : LinesLayer {
    explicit CamerasLayer(std::vector<CameraGlyph> glyphs = {});
    std::vector<CameraGlyph> cameras;
    bool isFitted = true;  ///< Whether fitting the view makes room for them.

    std::vector<Vec3f> samplePositions(Transfer& transfer) const override;
};

/// Fills the view with a photo, for a camera that stands where it was taken.
struct PhotoLayer : Layer {
    ArrayRef pixels;  ///< Rgba8, as the sensor stored them, at any size.
    CameraGlyph camera;
    float modelOpacity = 0.6f;

    void draw(Renderer& renderer) const override;
};

}  // namespace maquette
