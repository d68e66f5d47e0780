#pragma once

#include <functional>

#include "ui/timeline/chart.h"
#include "ui/views/algorithm_view.h"

namespace maquette {

/// One value over a view's steps, with the timeline's cursor. A long timeline is shown around the cursor.
class Plot final : public Chart {
public:
    explicit Plot(PlotSpec spec);

    [[nodiscard]] const PlotSpec& spec() const { return spec_; }
    /// `other` is a branch to lay over it, or null. A cursor of -1 is the result.
    /// Steps that `areCutShort` do not lead to the result, so for that the last whole ones are shown.
    void setSteps(const ShownSteps& steps, const ShownSteps* other, int cursor, bool areCutShort = false);
    /// The names of the two ends of its x axis.
    [[nodiscard]] std::array<QString, 2> axisEnds() const;
    /// Where the value at a position is drawn.
    [[nodiscard]] QPointF placeOf(int position) const;

    /// Called while the mouse drags over it, and with `isFinal` when it lets go.
    std::function<void(int position, bool isFinal)> onScrub;

private:
    struct Sample {
        double value = 0;  ///< Not a number where the step has none.
        bool isRejected = false;
        int step = -1;  ///< Negative where steps were merged, and so have no number.
        bool operator==(const Sample& other) const;
    };
    using Curve = std::vector<Sample>;

    [[nodiscard]] Curve curveOf(const ShownSteps& steps) const;
    [[nodiscard]] QString textOf(double value) const;
    [[nodiscard]] double levelOf(double value) const;
    [[nodiscard]] QPointF placeOf(int position, double value) const;
    void chooseRanges();
    void paintStepAxis(QPainter& painter) const;
    void paintCurve(QPainter& painter, const Curve& curve, QColor color) const;
    void scrub(const QMouseEvent& event, bool isFinal);

    void paintField(QPainter& painter) override;
    void mousePressEvent(QMouseEvent* event) override { scrub(*event, false); }
    void mouseMoveEvent(QMouseEvent* event) override { scrub(*event, false); }
    void mouseReleaseEvent(QMouseEvent* event) override { scrub(*event, true); }

    PlotSpec spec_;
    Curve curve_, other_, whole_;
    int cursor_ = -1;
    int first_ = 0, last_ = 1;   ///< The positions on show.
    double low_ = 1, high_ = 0;  ///< Out of order while there is no value.
};

}  // namespace maquette
