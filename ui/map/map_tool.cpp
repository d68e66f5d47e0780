#include "ui/map/map_tool.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/planar.h"
#include "core/pipeline/edits/map_edits.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
MapTool::MapTool(Session& session, MapCanvas& canvas, std::function<void()> onClose)
    : QFrame(&canvas),
      session_(session),
      canvas_(canvas),
      onClose_(std::move(onClose)),
      text_(makeWrappedLabel("", "")) {
    makeCard(*this);
    text_->setAccessibleName("Map reading");
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    const auto keepFirst = [this](std::size_t count) {
        places_.resize(minOf(count, places_.size()));
        present();
    };
    back_ = withKeys(makeButton("Back", [this, keepFirst] { keepFirst(places_.size() - 1); }),
                     {Qt::Key_Backspace});
    clear_ = makeButton("Clear", [keepFirst] { keepFirst(0); });
    remove_ = makeButton("Remove", [this] { saveBoundary({}); });
    apply_ = withKeys(makeButton(
                          "Apply", [this] { saveBoundary(places_); }, "primary"),
                      {Qt::Key_Return, Qt::Key_Enter});
    QToolButton* close = makeIconButton("close", "Close the tool", onClose_);
    addAction("Close the tool", Qt::Key_Escape, this, onClose_);
    layColumn(this, {text_, layRow(nullptr, {back_, clear_, remove_, nullptr, apply_, close}, 4)}, 6,
              {10, 8, 8, 8});
}

void MapTool::start(Purpose purpose) {
    purpose_ = purpose;
    places_ =
        purpose == Purpose::Boundary && canvas_.scene() ? canvas_.scene()->boundary : std::vector<Vec2d>();
    canvas_.setTool(purpose == Purpose::None ? nullptr : this);
    canvas_.setFocus();
    present();
}

void MapTool::present() {
    constexpr int kMargin = 10, kWidth = 360;
    setVisible(purpose_ != Purpose::None && canvas_.scene());
    canvas_.updateOverlay();
    if (isHidden()) return;
    const bool isBoundary = purpose_ == Purpose::Boundary;
    text_->setText(reading());
    back_->setEnabled(!places_.empty());
    clear_->setEnabled(!places_.empty());
    remove_->setVisible(isBoundary && !canvas_.scene()->boundary.empty());
    apply_->setVisible(isBoundary);
    apply_->setEnabled(places_.size() >= 3);
    const int across = minOf(kWidth, canvas_.width() - 2 * kMargin);
    layout()->invalidate();
    setGeometry(kMargin, kMargin, across, heightForWidth(across));
    raise();
}

QString MapTool::reading() const {
    double length = 0, area = 0;
    for (std::size_t i = 1; i < places_.size(); ++i) {
        const Vec2d a = places_[i - 1] - places_[0], b = places_[i] - places_[0];
        length += norm(b - a);
        area += planarCross(a, b) / 2;
    }
    const QString enclosed = canvas_.amountText(std::abs(area), 2);
    if (purpose_ == Purpose::Boundary)
        return places_.size() < 3 ? "Click the corners of the part that the exports keep."
                                  : "It encloses " + enclosed + ". Drag a corner to move it.";
    if (places_.size() < 2) return "Click two points for a distance, or the corners of an area.";
    QString text = "Length in plan " + canvas_.amountText(length);
    if (const double rise = canvas_.heightAt(places_.back()) - canvas_.heightAt(places_.front());
        !std::isnan(rise))
        text += ", rise " + canvas_.amountText(rise * canvas_.scene()->maps.sheet().heightUnit);
    return places_.size() < 3 ? text : text + "\nArea " + enclosed;
}

void MapTool::saveBoundary(const std::vector<Vec2d>& places) {
    std::vector<Vec2d> corners;
    for (const Vec2d place : places) {
        const Vec3d onMap = canvas_.scene()->maps.sheet().mapOf({place.x, place.y, 0});
        corners.push_back({onMap.x, onMap.y});
    }
    session_.edit([corners](Project& project, const Workspace& workspace) {
        project.apply(boundaryEdit(workspace, corners));
    });
    onClose_();
}

bool MapTool::press(const QMouseEvent& event) {
    constexpr double kReach = 8;
    for (dragged_ = 0; dragged_ < places_.size(); ++dragged_)
        if (QLineF(canvas_.positionOf(places_[dragged_]), event.position()).length() < kReach) return true;
    return false;
}

void MapTool::drag(QPointF position) {
    if (dragged_ < places_.size()) places_[dragged_] = canvas_.placeAt(position);
    present();
}

void MapTool::click(QPointF position) {
    if (canvas_.scene()) places_.push_back(canvas_.placeAt(position));
    present();
}

void MapTool::paint(QPainter& painter) {
    if (isHidden()) return;
    QPolygonF polygon;
    for (const Vec2d place : places_) polygon << canvas_.positionOf(place);
    painter.setPen(QPen(theme::kWarning, 1, Qt::DashLine));
    painter.setBrush(theme::withAlpha(theme::kWarning, 0.15f));
    painter.drawPolygon(polygon);
    painter.setPen(QPen(theme::kWarning, 2));
    painter.drawPolyline(polygon);
    for (const QPointF position : polygon) paintHandle(painter, position, theme::kWarning);
}

}  // namespace maquette
