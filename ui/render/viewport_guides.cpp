#include <QPainter>

#include "ui/render/renderer.h"
#include "ui/render/viewport.h"
#include "ui/theme.h"
#include "ui/widgets.h"

// The viewport's grid, axes and notes.
namespace maquette {
namespace {

/// The largest of 1, 2 or 5 times a power of ten that is no more than `length`.
float roundLength(float length) {
    const float power = std::pow(10.0f, std::floor(std::log10(length))), digit = length / power;
    return power * (digit >= 5 ? 5.0f : digit >= 2 ? 2.0f : 1.0f);
}

}  // namespace

void Viewport::placeGrid(const std::vector<Vec3f>& points) {
    grid_ = {};
    if (points.empty()) return;
    const auto [low, high] = display_.boxOf(points);
    const float size = norm(high - low);
    if (!(size > 0)) return;
    // Slightly sunk, so that it does not flicker through a floor at the same height.
    const float floor = (display_.hasGround ? 0 : low.z) - 0.002f * size;
    grid_ = {{(low.x + high.x) / 2, (low.y + high.y) / 2, floor}, size, roundLength(size / 14)};
}

void Viewport::drawGrid(Renderer& renderer) const {
    QMatrix4x4 worldFromCells = display_.displayFromWorld.inverted();
    worldFromCells.translate(0, 0, grid_.centre.z);
    worldFromCells.scale(grid_.spacing);
    QOpenGLShaderProgram& program = renderer.use("grid", worldFromCells);
    program.setUniformValue("centre", grid_.centre.x / grid_.spacing, grid_.centre.y / grid_.spacing);
    program.setUniformValue("radius", grid_.radius / grid_.spacing);
    renderer.drawSquare();
}

void Viewport::paintDecorations(QPainter& painter) {
    if (grid_.radius == 0 || photo_) return;
    setFontSize(painter, 10);
    if (isLayerVisible(kAxes)) paintAxes(painter);
    QStringList notes;
    if (isOrthographic()) notes << "Orthographic";
    if (isLayerVisible(kGrid)) notes << "Grid " + display_.lengthText(grid_.spacing / display_.scale());
    if (!hasChosenDirection_ && width() > 640) notes << "Drag to orbit, right-drag to pan, scroll to zoom";
    // In a narrow view the legend has this place.
    if (width() < 420 && std::ranges::any_of(visibleLayers(), &Layer::legend)) return;
    painter.setPen(theme::kMuted);
    painter.drawText(84, height() - 12, notes.join("   ·   "));
}

void Viewport::paintAxes(QPainter& painter) const {
    const QPointF origin(42, height() - 42);
    const auto inCamera = [this](int axis) { return camera_.cameraFromWorld.rotation * display_.axis(axis); };
    std::array farToNear{0, 1, 2};
    std::sort(farToNear.begin(), farToNear.end(),
              [&](int a, int b) { return inCamera(a).z > inCamera(b).z; });
    for (const int axis : farToNear) {
        const QPointF tip = origin + QPointF(inCamera(axis).x, inCamera(axis).y) * 26;
        painter.setPen(QPen(theme::kAxisColors[axis], 1.5));
        painter.setBrush(theme::kAxisColors[axis]);
        painter.drawLine(origin, tip);
        painter.drawEllipse(tip, 6.5, 6.5);
        painter.setPen(theme::kCanvas);
        painter.drawText(QRectF(tip - QPointF(8, 8), QSizeF(16, 16)), Qt::AlignCenter, QChar('X' + axis));
    }
}

}  // namespace maquette
