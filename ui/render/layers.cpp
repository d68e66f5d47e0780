#include "ui/render/layers.h"

#include "ui/render/renderer.h"
#include "ui/theme.h"

namespace maquette {
namespace {

/// Half the median distance from a camera to its nearest neighbour, within limits set by the whole group's
/// size.
float glyphDepth(const std::vector<CameraGlyph>& cameras) {
    constexpr std::size_t kSampled = 64;                  // Each is compared with all the others.
    constexpr float kSmallest = 0.015f, kLargest = 0.2f;  // Of the extent.
    std::vector<Vec3f> centres;
    for (const CameraGlyph& camera : cameras) centres.push_back(camera.cameraFromWorld.centre());
    std::vector<float> nearest;
    float extent = 0;
    for (std::size_t i = 0; i < centres.size(); i += 1 + centres.size() / kSampled) {
        float least = std::numeric_limits<float>::max();
        for (const Vec3f& other : centres) {
            const float distance = norm(other - centres[i]);
            if (distance > 0) least = minOf(least, distance);
            extent = maxOf(extent, distance);
        }
        nearest.push_back(least);
    }
    if (extent == 0) return 0.1f;
    std::sort(nearest.begin(), nearest.end());
    return clampTo(0.5f * nearest[nearest.size() / 2], kSmallest * extent, kLargest * extent);
}

void addPyramid(std::vector<Segment>& segments, const CameraGlyph& camera, float depth) {
    const Rigid3f worldFromCamera = inverse(camera.cameraFromWorld);
    const Vec2f half = camera.tanHalfView();
    const float reach = depth / maxOf(1.0f, 2 * maxOf(half.x, half.y));
    const auto corner = [&](int i) {
        return worldFromCamera * (Vec3f{(i + 1) & 2 ? half.x : -half.x, i & 2 ? half.y : -half.y, 1} * reach);
    };
    const QColor color = camera.color.isValid() ? camera.color : theme::kAccent;
    for (int i = 0; i < 4; ++i) {
        segments.emplace_back(corner(i), corner(i + 1), color);
        segments.emplace_back(worldFromCamera.translation, corner(i), theme::withAlpha(color, 0.55f));
    }
}

LinesLayer pyramidsOf(const std::vector<CameraGlyph>& cameras) {
    std::vector<Segment> segments;
    const float depth = glyphDepth(cameras);
    for (const CameraGlyph& camera : cameras) addPyramid(segments, camera, depth);
    return linesOf(segments, 1.2f);
}

}  // namespace

void PointsLayer::draw(Renderer& renderer) const {
    if (!positions) return;
    QOpenGLShaderProgram& program = renderer.use("points", worldFromModel);
    program.setUniformValue("sizePx", sizePx);
    program.setUniformValue("shading", int(normals ? shading : Shading::Color));
    program.setUniformValue("hasFootprints", bool(footprints));
    renderer.bindFloats(0, positions, 3);
    if (shading != Shading::Color) renderer.bindFloats(1, normals, 3);
    renderer.bindFloats(4, footprints, 1);
    renderer.setPaint(paint);
    renderer.glDrawArrays(GL_POINTS, 0, positions.array->count());
}

std::vector<Vec3f> PointsLayer::samplePositions(Transfer& transfer) const {
    if (!positions) return {};
    const std::size_t count = minOf(positions.array->count(), Transfer::kSampleSize);
    const std::size_t stride = positions.array->elementBytes / sizeof(float);
    std::vector<float> elements(count * stride);
    transfer.read(*positions.array, elements.data(), int(count));
    std::vector<Vec3f> samples;
    for (std::size_t i = positions.offset / sizeof(float); i < elements.size(); i += stride) {
        const Vec3f sample{elements[i], elements[i + 1], elements[i + 2]};
        if (std::isfinite(squaredNorm(sample))) samples.push_back(sample);
    }
    return samples;
}

void MeshLayer::draw(Renderer& renderer) const {
    if (!positions) return;
    QOpenGLShaderProgram& program = renderer.use("mesh", worldFromModel, shading == Shading::Wireframe);
    const bool hasTexture = uvs && countOf(atlas) > 0;
    program.setUniformValue("shading", int(shading));
    program.setUniformValue("hasTexture", hasTexture);
    if (hasTexture) renderer.bindTexture(0, atlas, true);
    renderer.bindFloats(0, positions, 3);
    renderer.bindFloats(1, normals, 3);
    renderer.bindFloats(4, uvs, 2);
    renderer.setPaint(paint);
    renderer.drawFaces(faces, positions.array->count());
}

void LinesLayer::draw(Renderer& renderer) const {
    if (!from || !to) return;
    renderer.use("lines", worldFromModel, true).setUniformValue("widthPx", widthPx);
    renderer.bindFloats(0, from, 3);
    renderer.bindFloats(1, to, 3);
    renderer.setPaint(paint);
    renderer.glDrawArrays(GL_POINTS, 0, minOf(from.array->count(), to.array->count()));
}

LinesLayer linesOf(const std::vector<Segment>& segments, float widthPx) {
    const ArrayRef array = hostArray(segments);
    LinesLayer layer;
    layer.from = {array, offsetof(Segment, from)};
    layer.to = {array, offsetof(Segment, to)};
    layer.paint.colors = {array, offsetof(Segment, abgr)};
    layer.widthPx = widthPx;
    return layer;
}

void ImageLayer::draw(Renderer& renderer) const {
    if (countOf(pixels) == 0) return;
    QOpenGLShaderProgram& program = renderer.use("image", worldFromModel);
    const QRectF where = area.isEmpty() ? QRectF(0, 0, pixels->width, pixels->height) : area;
    program.setUniformValue("area", QVector4D(where.x(), where.y(), where.width(), where.height()));
    program.setUniformValue("content", int(content));
    program.setUniformValue("hidesZero", hidesZero);
    program.setUniformValue("opacity", opacity);
    renderer.setScale(scale);
    renderer.bindTexture(0, pixels, content == ImageContent::Colors || pixels->elementBytes == 1);
    renderer.drawSquare();
}

CamerasLayer::CamerasLayer(std::vector<CameraGlyph> glyphs)
    : LinesLayer(pyramidsOf(glyphs)), cameras(std::move(glyphs)) {}

std::vector<Vec3f> CamerasLayer::samplePositions(Transfer&) const {
    if (!isFitted) return {};
    std::vector<Vec3f> centres;
    for (const CameraGlyph& camera : cameras) centres.push_back(camera.cameraFromWorld.centre());
    return centres;
}

void PhotoLayer::draw(Renderer& renderer) const {
    if (countOf(pixels) == 0) return;
    QOpenGLShaderProgram& program = renderer.use("photo", toQt(inverse(camera.cameraFromWorld)));
    const Lensf lens = camera.lens.resized(1, 1);
    const QMatrix4x4& projection = renderer.frame().clipFromCamera;
    program.setUniformValue("pinhole", lens.fx, lens.fy, lens.cx, lens.cy);
    program.setUniformValue("radial", lens.k1, lens.k2, lens.k3, lens.k4);
    program.setUniformValue("tangential", lens.p1, lens.p2);
    program.setUniformValue("isFisheye", lens.model == LensModel::Fisheye);
    program.setUniformValue("tanHalfView", 1 / projection(0, 0), -1 / projection(1, 1));
    renderer.bindTexture(0, pixels, true);
    // The square lies on the far plane: first where nothing was drawn, then faintly over the model.
    program.setUniformValue("opacity", 1.0f);
    renderer.drawSquare();
    program.setUniformValue("opacity", 1 - modelOpacity);
    renderer.glDepthFunc(GL_GREATER);
    renderer.drawSquare();
    renderer.glDepthFunc(GL_LEQUAL);
}

}  // namespace maquette
