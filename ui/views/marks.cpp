#include "ui/views/marks.h"

#include <QPainter>

#include "ui/render/renderer.h"
#include "ui/theme.h"

namespace maquette {
namespace {

enum class MarkKind { Keypoint, Match, Residual };
constexpr int kTagLocation = 4;
/// Square pixels of the screen, in which one mark can be told from the next.
constexpr float kAreaPerRing = 400, kAreaPerDot = 130, kAreaPerNeedle = 90;
constexpr float kMatchLines = 48;    ///< More lines would hide the photos.
constexpr float kBackdropLuma = 88;  ///< Of 255: dark enough for marks to stand out.

QOpenGLShaderProgram& useMarks(Renderer& renderer, MarkKind kind, const QMatrix4x4& worldFromModel) {
    QOpenGLShaderProgram& program = renderer.use("marks", worldFromModel, true);
    program.setUniformValue("kind", int(kind));
    return program;
}

}  // namespace

float MarksLayer::roomFor(const Renderer& renderer, float areaPerMark) const {
    const QRectF shown = (renderer.frame().cameraFromWorld * worldFromModel).mapRect(QRectF({}, imageSize));
    return float(shown.width() * shown.height()) / areaPerMark;
}

void KeypointsLayer::draw(Renderer& renderer) const {
    if (!keypoints) return;
    QOpenGLShaderProgram& program = useMarks(renderer, MarkKind::Keypoint, worldFromModel);
    program.setUniformValue("ringCount", roomFor(renderer, kAreaPerRing));
    program.setUniformValue("gain", kRadiusPerScale);
    program.setUniformValue("paintColor", QColor(Qt::white));
    renderer.setScale(scale);
    renderer.bindFloats(0, {keypoints}, 4);
    renderer.glDrawArrays(GL_POINTS, 0, keypoints->count());
}

void MatchesLayer::draw(Renderer& renderer) const {
    if (!positions || !fates) return;
    QOpenGLShaderProgram& program = useMarks(renderer, MarkKind::Match, worldFromModel);
    const Frame& frame = renderer.frame();
    program.setUniformValue("clipFromSecond", frame.clipFromCamera * frame.cameraFromWorld * worldFromSecond);
    program.setUniformValue("chosen", int(chosenFates));
    const auto count = float(maxOf(chosenCount, 1));
    program.setUniformValue("share", maxOf(roomFor(renderer, kAreaPerDot), kMatchLines) / count);
    program.setUniformValue("lineShare", kMatchLines / count);
    program.setUniformValue("paintColor", color);
    renderer.bindFloats(0, {positions}, 4);
    renderer.bindIntegers(kTagLocation, {fates}, 1);
    renderer.glVertexAttribIPointer(kTagLocation, 1, GL_UNSIGNED_BYTE, 1, nullptr);  // A fate is one byte.
    renderer.glDrawArrays(GL_POINTS, 0, positions->count());
}

void ResidualsLayer::draw(Renderer& renderer) const {
    if (!observations || !pixels || !residuals) return;
    QOpenGLShaderProgram& program = useMarks(renderer, MarkKind::Residual, worldFromModel);
    program.setUniformValue("chosen", photo);
    program.setUniformValue("gain", magnification);
    program.setUniformValue("share", roomFor(renderer, kAreaPerNeedle) / float(maxOf(usualCount, 1)));
    renderer.setScale(scale);
    renderer.bindFloats(0, {pixels}, 2);
    renderer.bindFloats(1, {residuals}, 2);
    renderer.bindIntegers(kTagLocation, {observations}, 1);
    renderer.glDrawArrays(GL_POINTS, 0, minOf(pixels->count(), residuals->count()));
}

ImageLayer layerOf(const LoadedPhoto& photo) {
    ImageLayer layer;
    layer.pixels = photo.pixels;
    layer.area = photo.extent();
    return layer;
}

ImageLayer backdropOf(const LoadedPhoto& photo) {
    const int grey = qGray(photo.image()
                               .scaled(24, 24)
                               .scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                               .pixel(0, 0));
    ImageLayer layer = layerOf(photo);
    layer.opacity = clampTo(kBackdropLuma / float(grey + 1), 0.45f, 0.9f);
    return layer;
}

QTransform uprightIn(const LoadedPhoto& photo, const QRectF& place) {
    const QRectF shown = photo.upright().mapRect(photo.extent());
    const double scale = place.width() / shown.width();
    return photo.upright() *
           QTransform(scale, 0, 0, scale, place.x() - scale * shown.x(), place.y() - scale * shown.y());
}

QRectF paintTag(QPainter& painter, QPointF corner, const QString& text, QColor color) {
    constexpr int kPadding = 16, kMargin = 4;
    const QString shown = painter.fontMetrics().elidedText(
        text, Qt::ElideMiddle, painter.device()->width() - int(corner.x()) - kPadding - kMargin);
    const QRectF plate(corner, QSizeF(painter.fontMetrics().horizontalAdvance(shown) + kPadding, 22));
    if (shown.isEmpty()) return plate;
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::withAlpha(theme::kPanel, 0.94f));
    painter.drawRoundedRect(plate, 5, 5);
    painter.setPen(color.isValid() ? color : theme::kText);
    painter.drawText(plate, Qt::AlignCenter, shown);
    return plate;
}

}  // namespace maquette
