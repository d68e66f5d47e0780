#pragma once

#include <QWidget>

#include "core/pipeline/control_points.h"
#include "ui/session/session.h"

namespace maquette {

/// One photo around the spot of a control point. A click or Return marks, the right button or Delete
/// unmarks, a drag or the arrows move the photo, and the wheel or + and - zoom.
class MarkTile : public QWidget {
public:
    explicit MarkTile(Session& session);

    /// The view stays as the user left it while the spot is the same.
    void setSpot(const Photo& photo, const ControlSpot& spot, double enlargement);
    [[nodiscard]] const ControlSpot& spot() const { return spot_; }
    /// The photo's pixels in the widget; the identity until it is loaded.
    [[nodiscard]] QTransform widgetFromPhoto() const;

    /// Without a pixel, the mark is to be removed.
    std::function<void(const std::string& photo, std::optional<Vec2d> pixel)> onMark;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QRectF pictureArea() const;
    void load();
    void markAt(QPointF position);
    void unmark();
    void shift(QPointF by);
    void zoom(QPointF position, double factor);

    Session& session_;
    Photo photo_;
    ControlSpot spot_;
    std::shared_ptr<const LoadedPhoto> loaded_;
    std::optional<QPointF> middle_;  ///< In the photo; nothing for its own.
    double enlargement_ = 1;         ///< Over the whole photo.
    QPointF lastPosition_;
    bool isDragged_ = false, isKeyed_ = false;
};

}  // namespace maquette
