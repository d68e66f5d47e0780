#pragma once

#include <QFrame>

#include "ui/map/map_canvas.h"
#include "ui/session/session.h"

class QLabel;
class QPushButton;

namespace maquette {

/// Clicks a line of points on the map, to measure it or to make it the boundary. It is also its own card.
class MapTool final : public QFrame, public CanvasTool {
public:
    enum class Purpose { None, Measure, Boundary };

    /// `onClose` is called when the tool is done with.
    MapTool(Session& session, MapCanvas& canvas, std::function<void()> onClose);

    void start(Purpose purpose);
    /// Brings the card up to date with the points, the scene and the canvas's size.
    void present();

    bool press(const QMouseEvent& event) override;
    void drag(QPointF position) override;
    void click(QPointF position) override;
    void paint(QPainter& painter) override;

private:
    [[nodiscard]] QString reading() const;
    void saveBoundary(const std::vector<Vec2d>& places);

    Session& session_;
    MapCanvas& canvas_;
    std::function<void()> onClose_;
    Purpose purpose_ = Purpose::None;
    std::vector<Vec2d> places_;
    std::size_t dragged_ = 0;
    QLabel* text_;
    QPushButton *back_, *clear_, *remove_, *apply_;
};

}  // namespace maquette
