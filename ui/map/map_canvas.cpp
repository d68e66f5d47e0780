#include "ui/map/map_canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include "core/geo/map_system.h"
#include "core/map/drawing.h"
#include "core/measure/units.h"
#include "ui/measure/drawing.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr const char *kWhole = "Whole", *kDetail = "Detail", *kMajorContours = "Major contours";
constexpr double kMargin = 10, kRowHeight = 26, kPadding = 8;

QRectF areaOf(const RasterGrid& grid, double unit) {
    return {QPointF(grid.corner.x, -grid.corner.y) / unit,
            QSizeF(grid.width, grid.height) * grid.cell / unit};
}

QString unitName(double unitM, bool isInMetres) {
    return !isInMetres ? "units" : unitM == 1 ? "m" : isUsualFoot(unitM) ? "ft" : "map units";
}

}  // namespace

MapCanvas::MapCanvas(Transfer& transfer) : ImageCanvas(transfer) {
    setAccessibleName("Map");
    for (const char* name : {kWhole, kDetail, kContours, kMajorContours})
        removeLayer(name);  // Fixes their order.
}

void MapCanvas::showPicture(const char* name, const MapPicture& picture) {
    if (!picture.pixels) return removeLayer(name);
    ImageLayer image;
    image.pixels = picture.pixels;
    image.area = areaOf(picture.grid, unit_);
    setLayer(name, image);
}

void MapCanvas::showWhole(const MapPicture& picture) {
    // Overviews of one map differ by a pixel at their far edges, which must not move the view.
    constexpr double kAcross = 4096, kSameShare = 0.05;
    const RasterGrid& grid = picture.grid;
    const double side = grid.cell * maxOf(grid.width, grid.height);
    if (picture.pixels && (extent_.width == 0 || norm(grid.corner - extent_.corner) > kSameShare * side ||
                           std::abs(side - kAcross * unit_) > kSameShare * side)) {
        extent_ = grid;
        unit_ = side / kAcross;
        setWorld(areaOf(grid, unit_));
        placeContours();
    }
    wholeHeights_ = picture.heights;
    showPicture(kWhole, picture);
}

void MapCanvas::showDetail(const MapPicture& picture) {
    detailHeights_ = picture.heights;
    showPicture(kDetail, picture);
}

void MapCanvas::showScene(std::shared_ptr<const MapScene> scene, bool showsHeights) {
    showsHeights_ = showsHeights;
    setLayerVisible(kMajorContours, isLayerVisible(kContours));
    if (std::exchange(scene_, std::move(scene)) != scene_) placeContours();
    updateOverlay();
}

void MapCanvas::placeContours() {
    for (const auto& [name, lines] :
         {std::pair{kContours, &MapScene::contours}, {kMajorContours, &MapScene::majorContours}}) {
        if (!scene_) {
            removeLayer(name);
            continue;
        }
        LinesLayer placed = (*scene_).*lines;
        placed.worldFromModel.scale(float(1 / unit_), float(-1 / unit_));
        setLayer(name, placed);
    }
}

void MapCanvas::setSelectedPhoto(int photo) {
    if (std::exchange(selectedPhoto_, photo) != photo) updateOverlay();
}

Vec2d MapCanvas::placeAt(QPointF position) const {
    const QPointF point = toWorld(position) * unit_;
    return {point.x(), -point.y()};
}

QPointF MapCanvas::positionOf(Vec2d place) const {
    return toWidget(QPointF(place.x, -place.y) / unit_);
}

RasterGrid MapCanvas::visibleGrid() const {
    const QSize pixels = size() * devicePixelRatioF();
    return {placeAt({}), unit_ / zoom() / devicePixelRatioF(), pixels.width(), pixels.height()};
}

double MapCanvas::heightAt(Vec2d place) const {
    for (const auto* part : {&detailHeights_, &wholeHeights_}) {
        const float height =
            maps::Field{maps::Cells(part->grid), part->pixels.view()}.nearest(place.as<float>());
        if (!std::isnan(height)) return height;
    }
    return kNoHeight;
}

int MapCanvas::photoAt(QPointF position) const {
    constexpr double kReach = 8;
    if (!scene_ || !isLayerVisible(kCameras)) return -1;
    for (const MapScene::Mark& camera : scene_->cameras)
        if (QLineF(positionOf(camera.place), position).length() < kReach) return camera.photo;
    return -1;
}

QString MapCanvas::amountText(double amount, int power) const {
    const ElevationModels& models = scene_->maps.models();
    const double unit = models.layout.sheet.unit, blur = models.layout.groundResolution / unit;
    const double value = amount / std::pow(unit, power);
    // As many digits as a pixel at each end leaves.
    const int decimals =
        maxOf(0, measure::decimalsFor(power == 1 ? blur : blur * std::sqrt(std::abs(value))) - 1);
    return QString::number(value, 'f', decimals) + ' ' + unitName(unit, models.isInMetres) +
           (power == 2 ? "²" : "");
}

QString MapCanvas::coordinatesText() const {
    if (!scene_ || !cursor_) return {};
    const ElevationModels& models = scene_->maps.models();
    const MapSheet& sheet = models.layout.sheet;
    const Vec2d place = placeAt(*cursor_);
    const Vec3d onMap = sheet.mapOf({place.x, place.y, 0});
    const int decimals = maxOf(0, measure::decimalsFor(models.layout.groundResolution / sheet.unit) - 1);
    const bool hasNorth = !models.system.wkt.empty();
    QString text = QString("%1 %2   %3 %4")
                       .arg(hasNorth ? "E" : "x", QString::number(onMap.x, 'f', decimals),
                            hasNorth ? "N" : "y", QString::number(onMap.y, 'f', decimals));
    if (const double height = heightAt(place); !std::isnan(height))
        text += QString("   %1 %2").arg(hasNorth ? "H" : "z", QString::number(height, 'f', decimals));
    return text;
}

void MapCanvas::mouseMoveEvent(QMouseEvent* event) {
    cursor_ = event->position();
    ImageCanvas::mouseMoveEvent(event);
    updateOverlay();
}

void MapCanvas::leaveEvent(QEvent*) {
    cursor_.reset();
    updateOverlay();
}

void MapCanvas::resizeEvent(QResizeEvent* event) {
    ImageCanvas::resizeEvent(event);
    if (onResized) onResized();
}

void MapCanvas::paintDecorations(QPainter& painter) {
    if (std::exchange(painted_, widgetFromWorld()) != painted_ && onViewMoved) onViewMoved();
    if (!scene_ || layer(kWhole) == nullptr) return;
    paintBoundary(painter);
    if (isLayerVisible(kContours)) paintContourHeights(painter);
    paintMarks(painter);
    paintScaleBar(painter);
    if (showsHeights_) paintKey(painter);
    if (const QString text = coordinatesText(); !text.isEmpty()) {
        QRectF box(0, 0, painter.fontMetrics().horizontalAdvance(text) + 2 * kPadding, kRowHeight);
        box.moveBottomRight(QPointF(width() - kMargin, height() - kMargin));
        if (constexpr double kScaleBarRoom = 220; box.left() < kScaleBarRoom)
            box.translate(0, -kRowHeight - 4);
        paintPlate(painter, box, theme::kText);
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void MapCanvas::paintBoundary(QPainter& painter) const {
    if (scene_->boundary.empty()) return;
    QPolygonF polygon;
    for (const Vec2d corner : scene_->boundary) polygon << positionOf(corner);
    QPainterPath outside;
    outside.addRect(rect());
    outside.addPolygon(polygon);
    painter.fillPath(outside, theme::withAlpha(theme::kCanvas, 0.65f));
    painter.setPen(QPen(theme::kAccent, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawPolygon(polygon);
}

void MapCanvas::paintContourHeights(QPainter& painter) const {
    constexpr double kApart = 170;
    constexpr std::size_t kStride = 8;
    const ContourLines& contours = scene_->maps.contours();
    const QRectF room = QRectF(rect()).adjusted(10, 60, -60, -50);
    QList<QPointF> taken;
    for (const ContourLine& line : contours.lines)
        for (std::size_t i = kStride; i < line.points.size() && contours.isMajor(line); i += kStride) {
            const QPointF position = positionOf(line.points[i]);
            const auto isNear = [&](QPointF other) { return (other - position).manhattanLength() < kApart; };
            if (!room.contains(position) || std::ranges::any_of(taken, isNear)) continue;
            taken << position;
            const QString text = QString::number(line.height + 0.0, 'g', 8);
            QRectF box(QPointF(), painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(6, 0));
            box.moveCenter(position);
            painter.setPen(Qt::NoPen);
            painter.setBrush(QColor(0xf4, 0xec, 0xdc, 215));
            painter.drawRoundedRect(box, 3, 3);
            painter.setPen(QColor(0x4a, 0x24, 0x08));
            painter.drawText(box, Qt::AlignCenter, text);
        }
}

void MapCanvas::paintMarks(QPainter& painter) const {
    const int pointedAt = cursor_ ? photoAt(*cursor_) : -1;
    for (const MapScene::Mark& camera : scene_->cameras) {
        if (!isLayerVisible(kCameras)) break;
        painter.setPen(QPen(theme::kCanvas, 1));
        painter.setBrush(camera.photo == selectedPhoto_ ? theme::kText : camera.color);
        painter.drawEllipse(positionOf(camera.place), 3.5, 3.5);
        if (camera.photo == pointedAt)
            paintCallout(painter, positionOf(camera.place), camera.name, theme::kText);
    }
    for (const MapScene::Mark& point : scene_->control) {
        if (!isLayerVisible(kControl)) break;
        // A ring, so that the target within it stays in sight.
        painter.setBrush(Qt::NoBrush);
        for (const QPen& pen : {QPen(theme::kCanvas, 4), QPen(point.color, 2)}) {
            painter.setPen(pen);
            painter.drawEllipse(positionOf(point.place), 7, 7);
        }
        paintCallout(painter, positionOf(point.place), point.name, point.color);
    }
}

void MapCanvas::paintScaleBar(QPainter& painter) const {
    constexpr double kShortest = 50;
    const ElevationModels& models = scene_->maps.models();
    const double unit = models.layout.sheet.unit, perPixel = unit_ / zoom() / unit;
    const double length = roundStepAbove(kShortest * perPixel), across = length / perPixel;
    const QString text = QString::number(length) + ' ' + unitName(unit, models.isInMetres);
    const QRectF box(kMargin, height() - kMargin - kRowHeight,
                     across + painter.fontMetrics().horizontalAdvance(text) + 3 * kPadding, kRowHeight);
    paintPlate(painter, box, theme::kText);
    painter.drawText(box.adjusted(0, 0, -kPadding, 0), Qt::AlignRight | Qt::AlignVCenter, text);
    const QPointF left(box.left() + kPadding, box.center().y() + 3), right = left + QPointF(across, 0),
                                                                     tick(0, -6);
    painter.setPen(QPen(theme::kText, 1.5));
    painter.drawPolyline(QPolygonF{left + tick, left, right, right + tick});
}

void MapCanvas::paintKey(QPainter& painter) const {
    constexpr double kRampWidth = 70;
    constexpr int kStops = 4;
    const ElevationModels& models = scene_->maps.models();
    const Vec2f range = scene_->maps.heightRange();
    const int decimals = maxOf(0, measure::decimalsFor(range.y - range.x));
    const QString low = QString::number(range.x, 'f', decimals);
    const QString high = QString::number(range.y, 'f', decimals) + ' ' +
                         unitName(std::abs(models.layout.sheet.heightUnit), models.isInMetres);
    const double lowWidth = painter.fontMetrics().horizontalAdvance(low);
    QRectF box(0, 0, lowWidth + kRampWidth + painter.fontMetrics().horizontalAdvance(high) + 4 * kPadding,
               kRowHeight);
    box.moveBottomLeft(QPointF(kMargin, height() - kMargin - kRowHeight - 4));
    paintPlate(painter, box, theme::kText);
    painter.drawText(box.adjusted(kPadding, 0, 0, 0), Qt::AlignVCenter, low);
    painter.drawText(box.adjusted(0, 0, -kPadding, 0), Qt::AlignRight | Qt::AlignVCenter, high);
    const QRectF ramp(box.left() + lowWidth + 2 * kPadding, box.center().y() - 4, kRampWidth, 8);
    QLinearGradient gradient(ramp.topLeft(), ramp.topRight());
    for (int stop = 0; stop <= kStops; ++stop) {
        const Rgba8 color = colorOfHeight(float(stop) / kStops);
        gradient.setColorAt(double(stop) / kStops, QColor(color.r, color.g, color.b));
    }
    painter.fillRect(ramp, gradient);
}

}  // namespace maquette
