#include "ui/render/image_canvas.h"

#include "ui/render/renderer.h"
#include "ui/theme.h"

namespace maquette {

void ImageCanvas::setWorld(const QRectF& extent, const QTransform& shownFromWorld) {
    if (extent.isEmpty() || (extent == extent_ && shownFromWorld == shownFromWorld_)) return;
    extent_ = extent;
    shownFromWorld_ = shownFromWorld;
    fit();
}

double ImageCanvas::fittingZoom() const {
    const QRectF shown = shownFromWorld_.mapRect(extent_);
    return 0.97 * std::min(width() / shown.width(), height() / shown.height());
}

void ImageCanvas::fit() {
    centre_ = shownFromWorld_.map(extent_.center());
    zoom_ = fittingZoom();
    isFitted_ = true;
    update();
}

QTransform ImageCanvas::widgetFromWorld() const {
    return shownFromWorld_ * QTransform()
                                 .translate(width() / 2.0, height() / 2.0)
                                 .scale(zoom_, zoom_)
                                 .translate(-centre_.x(), -centre_.y());
}

void ImageCanvas::drawFrame(Renderer& renderer) {
    Frame frame = emptyFrame();
    frame.clipFromCamera.ortho(QRectF(rect()));
    frame.cameraFromWorld = QMatrix4x4(widgetFromWorld());
    renderer.beginFrame(frame);
    renderer.glClearColor(theme::kCanvas.redF(), theme::kCanvas.greenF(), theme::kCanvas.blueF(), 1);
    renderer.glClear(GL_COLOR_BUFFER_BIT);
    renderer.glEnable(GL_BLEND);
    for (const Layer* entry : visibleLayers()) entry->draw(renderer);
}

void ImageCanvas::layersChanged() {
    if (isFitted_) fit();
}

void ImageCanvas::dragView(QPointF shift, const QMouseEvent&) {
    centre_ -= shift / zoom_;
    isFitted_ = false;
    update();
}

void ImageCanvas::zoomView(QPointF position, float factor) {
    const QPointF offset = position - QRectF(rect()).center(), fixed = centre_ + offset / zoom_;
    zoom_ = std::clamp(zoom_ * factor, fittingZoom() / 2, std::max(64.0, 4 * fittingZoom()));
    centre_ = fixed - offset / zoom_;
    isFitted_ = false;
    update();
}

}  // namespace maquette
