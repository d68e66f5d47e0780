#pragma once

#include <QTreeWidget>

#include "core/measure/section.h"
#include "ui/render/viewport.h"

// What the measuring tools and the control points share.
namespace maquette {

/// The dark ground for a text. It leaves a pen of the text's colour.
void paintPlate(QPainter& painter, const QRectF& box, QColor color);
/// A text on a dark ground, above and to the right of a position.
void paintCallout(QPainter& painter, QPointF position, const QString& text, QColor color);
[[nodiscard]] QRectF calloutBox(const QPainter& painter, QPointF position, const QString& text);
/// Lines between points of the model frame. With a tag, the points get dots too.
void paintPath(QPainter& painter, const Viewport& viewport, const std::vector<Vec3d>& points, QColor color,
               const std::optional<QString>& tag);

/// The deviation of a point that has just been clicked, in the world: half a pixel of the screen there.
[[nodiscard]] double clickDeviationOf(const Viewport& viewport, Vec3f point);

/// A flat table whose columns fit their contents.
[[nodiscard]] QTreeWidget* makeTable(const QString& name, const QStringList& headings);
/// As high as its rows, up to a few, and hidden without any.
void fitToRows(QTreeWidget& table);

/// A section's profile, at one scale along both axes.
class ProfilePlot : public QWidget {
public:
    ProfilePlot();
    void setSection(const measure::Section& section);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QList<QPolygonF> lines_;
};

}  // namespace maquette
