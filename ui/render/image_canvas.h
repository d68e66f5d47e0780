#pragma once

#include <QTransform>

#include "ui/render/canvas.h"

namespace maquette {

/// A flat canvas that pans and zooms. Its world is in pixels, with x right and y down.
class ImageCanvas : public Canvas {
public:
    using Canvas::Canvas;

    /// What `fit` shows. `shownFromWorld` turns a photo upright; it may rotate and mirror, but not scale.
    void setWorld(const QRectF& extent, const QTransform& shownFromWorld = {});
    void fit() override;
    [[nodiscard]] QTransform widgetFromWorld() const;
    [[nodiscard]] QPointF toWorld(QPointF position) const {
        return widgetFromWorld().inverted().map(position);
    }
    [[nodiscard]] QPointF toWidget(QPointF point) const { return widgetFromWorld().map(point); }
    /// The widget's units for each unit of the world.
    [[nodiscard]] double zoom() const { return zoom_; }

protected:
    void drawFrame(Renderer& renderer) override;
    void layersChanged() override;
    void dragView(QPointF shift, const QMouseEvent& event) override;
    void zoomView(QPointF position, float factor) override;

private:
    [[nodiscard]] double fittingZoom() const;

    QRectF extent_{0, 0, 1, 1};
    QTransform shownFromWorld_;
    QPointF centre_;  ///< In the shown frame.
    double zoom_ = 1;
    bool isFitted_ = true;
};

}  // namespace maquette
