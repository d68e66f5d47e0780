#include "ui/measure/drawing.h"

#include <QHeaderView>
#include <QPainter>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {

void paintPlate(QPainter& painter, const QRectF& box, QColor color) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::withAlpha(theme::kCanvas, 0.85f));
    painter.drawRoundedRect(box, 4, 4);
    painter.setPen(color);
}

QRectF calloutBox(const QPainter& painter, QPointF position, const QString& text) {
    const QSizeF size = painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(10, 4);
    QRectF box(position + QPointF(7, -7 - size.height()), size);
    if (box.right() > painter.device()->width() && position.x() > size.width())
        box.moveRight(position.x() - 7);
    return box;
}

void paintCallout(QPainter& painter, QPointF position, const QString& text, QColor color) {
    if (text.isEmpty()) return;
    const QRectF box = calloutBox(painter, position, text);
    paintPlate(painter, box, color);
    painter.drawText(box, Qt::AlignCenter, text);
}

void paintPath(QPainter& painter, const Viewport& viewport, const std::vector<Vec3d>& points, QColor color,
               const std::optional<QString>& tag) {
    const QMatrix4x4 worldFromDisplay = viewport.displayFrame().displayFromWorld.inverted();
    QPolygonF dots;
    QList<QLineF> lines;
    std::optional<QPointF> before;
    for (const Vec3d point : points) {
        const auto at = viewport.project(fromQt(worldFromDisplay.map(toQt(point.as<float>()))));
        if (at && before) lines << QLineF(*before, *at);
        if ((before = at)) dots << *at;
    }
    for (const QPen& pen : {QPen(theme::withAlpha(theme::kCanvas, 0.6f), 3.5), QPen(color, 1.5)}) {
        painter.setPen(pen);
        painter.drawLines(lines);
    }
    if (!tag || dots.empty()) return;
    for (const QPointF& dot : dots) paintHandle(painter, dot, color);
    paintCallout(painter, dots.back(), *tag, color);
}

double clickDeviationOf(const Viewport& viewport, Vec3f point) {
    const OrbitCamera& camera = viewport.camera();
    const float depth = viewport.isOrthographic() ? camera.focusDistance : (camera.cameraFromWorld * point).z;
    return std::abs(depth) * camera.tanHalfHeight / viewport.height();
}

QTreeWidget* makeTable(const QString& name, const QStringList& headings) {
    auto* table = new QTreeWidget;
    table->setAccessibleName(name);
    table->setHeaderLabels(headings);
    table->setRootIsDecorated(false);
    table->setUniformRowHeights(true);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    return table;
}

void fitToRows(QTreeWidget& table) {
    constexpr int kMostRows = 3;
    const int rows = std::min(table.topLevelItemCount(), kMostRows);
    table.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table.setVisible(rows > 0);
    table.setFixedHeight((table.isHeaderHidden() ? 0 : table.header()->sizeHint().height()) +
                         rows * table.sizeHintForRow(0) + 2);
}

ProfilePlot::ProfilePlot() {
    setAccessibleName("Profile");
    setFixedHeight(90);
    hide();
}

void ProfilePlot::setSection(const measure::Section& section) {
    lines_.clear();
    for (const auto& line : section.lines) {
        QPolygonF& drawn = lines_.emplace_back();
        for (const Vec2d point : line) drawn << QPointF(point.x, -point.y);
    }
    setVisible(!lines_.empty());
    update();
}

void ProfilePlot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::kCanvas);
    QPolygonF all;
    for (const QPolygonF& line : lines_) all << line;
    const QRectF bounds = all.boundingRect();
    const double pixel = std::max(bounds.width() / (width() - 12), bounds.height() / (height() - 12));
    if (pixel <= 0) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme::kWarning, 1.5));
    const QTransform view = QTransform::fromTranslate(width() / 2.0, height() / 2.0)
                                .scale(1 / pixel, 1 / pixel)
                                .translate(-bounds.center().x(), -bounds.center().y());
    for (const QPolygonF& line : lines_) painter.drawPolyline(view.map(line));
}

}  // namespace maquette
