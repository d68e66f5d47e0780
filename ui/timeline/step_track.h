#pragma once

#include <QWidget>

#include "ui/timeline/player.h"

namespace maquette {

/// The bar that scrubs: the view's steps in bands by phase and, where the solver has not been yet, an empty
/// stretch that stands for the rest of the stage.
class StepTrack final : public QWidget {
public:
    StepTrack(Session& session, Player& player);

    [[nodiscard]] QRectF cellOf(int position) const;

private:
    [[nodiscard]] QRectF bar() const { return QRectF(rect()).adjusted(0, 3, 0, -3); }
    [[nodiscard]] double filledWidth() const;
    /// The count of steps for a place in the empty stretch.
    [[nodiscard]] int positionAt(double x) const;
    void paintBands(QPainter& painter, const ShownSteps& steps, int cursor) const;
    void paintForks(QPainter& painter, const ShownSteps& steps) const;

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

    Session& session_;
    Player& player_;
};

}  // namespace maquette
