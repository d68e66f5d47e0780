#include <QDoubleSpinBox>
#include <QMouseEvent>
#include <QPainter>

#include "core/pipeline/edits/place.h"
#include "ui/model/edit_tools.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kRingSegments = 48;
constexpr double kGrabPx = 12;
constexpr float kArrowLength = 1.4f;  ///< In radii of the rings.

Vec3f unit(int axis) {
    Vec3f direction;
    direction[axis % 3] = 1;
    return direction;
}

/// Handles 0 to 2 move the model along an axis, and 3 to 5 turn it about one through its middle.
class PlaceTool final : public EditTool {
public:
    explicit PlaceTool(Context context) : EditTool(std::move(context)), hint_(makeLabel("", "muted")) {
        box_ = modelBox(display());
        for (int i = 0; i < 6; ++i) {
            const QString name = QString(i < 3 ? "Move along %1" : "Turn about %1").arg(QChar('X' + i % 3));
            fields_[i] = i < 3 ? lengthField(name, norm(box_[1] - box_[0])) : lengthField(name, 100);
            if (i >= 3) fields_[i]->setSuffix("°");
            connect(fields_[i], &QDoubleSpinBox::valueChanged, this, [this] { preview(); });
        }
        const auto row = [this](const char* title, int first) {
            QLabel* label = makeLabel(title);
            label->setFixedWidth(40);
            return layRow(nullptr, {label, fields_[first], fields_[first + 1], fields_[first + 2], nullptr});
        };
        QWidget* centre = keyedButton(
            "Centre", {}, [this] { setOrigin(base()); }, "");
        centre->setToolTip("Put the origin under the middle of the model");
        QWidget* upright = keyedButton(
            "Y is up", {}, [this] { fields_[3]->setValue(90); }, "");
        upright->setToolTip("Stand up a model whose top points along y");
        QWidget* pick = keyedButton(
            "Set origin", {},
            [this] {
                isPicking_ = true;
                hint_->setText("Click the point of the model that becomes 0, 0, 0.");
            },
            "");
        originButtons_ = layRow(nullptr, {pick, centre}, 4);
        QWidget* buttons = layRow(nullptr,
                                  {originButtons_, upright, nullptr,
                                   keyedButton("Apply", {Qt::Key_Return, Qt::Key_Enter}, [this] { move(); })},
                                  4);
        layColumn(this, {row("Move", 0), row("Turn", 3), buttons, hint_}, 4, {0, 4, 0, 4});
        hint_->setText("Size " + sizeText(box_[1] - box_[0]));
    }

    QList<QPointF> handles() const override {
        QList<QPointF> positions;
        for (int i = 0; i < 6; ++i)
            positions << onScreen(i < 3 ? unit(i) * kArrowLength : onRing(i, kPi / 4)).value_or(kOutOfSight);
        return positions;
    }

    bool press(const QMouseEvent& event) override {
        hover(event.position());
        if (handle_ < 0) return false;
        viewport().holdStill();
        last_ = event.position();
        return true;
    }

    void hover(QPointF position) override { handle_ = isPicking_ ? -1 : handleNear(position, kGrabPx); }

    void drag(QPointF position) override {
        const std::optional<QPointF> centre = onScreen({}), tip = onScreen(unit(handle_));
        if (!centre || !tip) return;
        if (handle_ < 3) {
            const QPointF along = *tip - *centre;
            const double share = QPointF::dotProduct(position - last_, along) /
                                 maxOf(QPointF::dotProduct(along, along), square(kGrabPx));
            fields_[handle_]->setValue(fields_[handle_]->value() + share * reach());
        } else {
            const bool pointsAway = dot(viewport().camera().forward(), display().axis(handle_ - 3)) > 0;
            const double degrees = QLineF(*centre, last_).angleTo(QLineF(*centre, position));
            turnBy(
                rotationFromAxisAngle(unit(handle_).as<double>() * radians(pointsAway ? -degrees : degrees)));
        }
        last_ = position;
    }

    void click(QPointF position) override {
        const std::optional<Vec3f> point = isPicking_ ? viewport().pick(position) : std::nullopt;
        if (point) setOrigin(display().toDisplay(*point));
    }

    void paint(QPainter& painter) override {
        const QList<QPointF> dots = handles();
        for (int i = 0; i < 6 && !isPicking_; ++i) {
            const QColor color = i == handle_ ? theme::kText : theme::kAxisColors[i % 3];
            QPolygonF line;
            for (int step = 0; step <= (i < 3 ? 1 : kRingSegments); ++step)
                if (const auto at = onScreen(i < 3 ? unit(i) * kArrowLength * float(step)
                                                   : onRing(i, 2 * kPi * step / kRingSegments)))
                    line << *at;
            painter.setPen(QPen(color, i < 3 ? 2 : 1.2));
            painter.drawPolyline(line);
            paintHandle(painter, dots[i], color);
        }
        if (const auto origin = viewport().project(display().toWorld({}))) {
            paintHandle(painter, *origin, theme::kText);
            painter.setPen(theme::kText);
            painter.drawText(*origin + QPointF(9, 14), "Origin");
        }
    }

private:
    [[nodiscard]] const DisplayFrame& display() const { return viewport().displayFrame(); }
    [[nodiscard]] Vec3f middle() const { return (box_[0] + box_[1]) / 2; }
    [[nodiscard]] Vec3f base() const { return {middle().x, middle().y, box_[0].z}; }
    [[nodiscard]] float reach() const { return 0.15f * norm(box_[1] - box_[0]); }
    [[nodiscard]] Vec3d values(int first) const {
        return {fields_[first]->value(), fields_[first + 1]->value(), fields_[first + 2]->value()};
    }
    [[nodiscard]] static Vec3f onRing(int axis, double angle) {
        return unit(axis + 1) * float(std::cos(angle)) + unit(axis + 2) * float(std::sin(angle));
    }
    /// For an offset from the model's middle, in radii of the rings.
    [[nodiscard]] std::optional<QPointF> onScreen(Vec3f offset) const {
        return viewport().project(display().toWorld(middle() + values(0).as<float>() + offset * reach()));
    }
    [[nodiscard]] QMatrix4x4 movedFromDisplay() const {
        const Mat3f turn = rotationFromDegrees(values(3)).as<float>();
        return toQt(Rigid3f{turn, middle() - turn * middle() + values(0).as<float>()});
    }

    void turnBy(const Mat3d& more) {
        const Mat3d r = more * rotationFromDegrees(values(3));
        const double angles[] = {std::atan2(r(2, 1), r(2, 2)), std::asin(clampTo(-r(2, 0), -1.0, 1.0)),
                                 std::atan2(r(1, 0), r(0, 0))};
        for (int axis = 0; axis < 3; ++axis) fields_[3 + axis]->setValue(degrees(angles[axis]));
    }

    void preview() {
        isPicking_ = false;
        originButtons_->setEnabled(values(0) == Vec3d{} && values(3) == Vec3d{});
        const QMatrix4x4& displayFromWorld = display().displayFromWorld;
        viewport().setModelMotion(displayFromWorld.inverted() * movedFromDisplay() * displayFromWorld);
    }

    void move() {
        for (QDoubleSpinBox* field : fields_) field->interpretText();
        if (values(0) == Vec3d{} && values(3) == Vec3d{}) return context_.leave();
        apply(
            [turn = rotationFromDegrees(values(3)), pivot = middle().as<double>(),
             shift = values(0)](const Workspace& workspace) {
                return moveEdit(frameOfResults(workspace), turn, pivot, shift);
            },
            false);
    }

    void setOrigin(Vec3f point) {
        apply([at = point.as<double>()](
                  const Workspace& workspace) { return originEdit(frameOfResults(workspace), at); },
              false);
    }

    std::array<Vec3f, 2> box_;
    QDoubleSpinBox* fields_[6] = {};
    QLabel* hint_;
    QWidget* originButtons_ = nullptr;
    int handle_ = -1;
    QPointF last_;
    bool isPicking_ = false;
};

}  // namespace

EditTool* makePlaceTool(EditTool::Context context) {
    return new PlaceTool(std::move(context));
}

}  // namespace maquette
