#include <QDoubleSpinBox>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/mend.h"
#include "ui/model/edit_tools.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr double kGrabPx = 14;

class CropTool final : public EditTool {
public:
    explicit CropTool(Context context) : EditTool(std::move(context)) {
        auto* turn = new QSlider(Qt::Horizontal);
        turn->setRange(-45, 45);
        turn->setFixedWidth(110);
        turn->setAccessibleName("Turn of the box");
        connect(turn, &QSlider::valueChanged, this, [this](int degrees) { setTurn(degrees); });
        QWidget* remove = keyedButton(
            "Remove crop", {}, [this] { apply([](const Workspace&) { return uncropEdit(); }, true); }, "");
        encloseModel();
        layColumn(this,
                  {cornerRow(0), cornerRow(1),
                   layRow(nullptr,
                          {makeLabel("Turn"), turn, nullptr, remove,
                           keyedButton("Crop", {Qt::Key_Return, Qt::Key_Enter}, [this] { crop(); })},
                          8),
                   size_},
                  4, {0, 4, 0, 4});
        remove->setHidden(savedEdits<Crop>(context_.session.workspace()->project()).empty());
        setTurn(0);
    }

    QList<QPointF> handles() const override {
        QList<QPointF> positions;
        for (int side = 0; side < 6; ++side) positions << onScreen(centreOf(side)).value_or(kOutOfSight);
        return positions;
    }

    bool press(const QMouseEvent& event) override {
        hover(event.position());
        return side_ >= 0;
    }

    void hover(QPointF position) override { side_ = handleNear(position, kGrabPx); }

    /// Moves the side to where its axis passes nearest to the cursor's ray.
    void drag(QPointF position) override {
        constexpr float kThinnest = 0.005f;  // Of the box's diagonal.
        // Seen from within 6° of its axis, a side would leap.
        constexpr float kLeastSineSquared = 0.01f;
        const int axis = side_ / 2, end = side_ % 2;
        const Vec3f eye = display().toDisplay(viewport().unproject(position, 0));
        const Vec3f ray = normalized(
            display().toDisplay(viewport().unproject(position, viewport().camera().focusDistance)) - eye);
        const Vec3f offset = eye - centreOf(side_);
        const float sineSquared = 1 - square(ray[axis]),
                    thinnest = kThinnest * norm(corners_[1] - corners_[0]);
        if (sineSquared < kLeastSineSquared) return;
        wasDragged_ = true;
        const float wanted =
            corners_[end][axis] + (offset[axis] - ray[axis] * dot(offset, ray)) / sineSquared;
        corners_[end][axis] = end == 0 ? minOf(wanted, corners_[1][axis] - thinnest)
                                       : maxOf(wanted, corners_[0][axis] + thinnest);
        preview();
    }

    void paint(QPainter& painter) override {
        const auto corner = [this](int bits) {
            return onScreen({corners_[bits & 1].x, corners_[bits >> 1 & 1].y, corners_[bits >> 2].z});
        };
        painter.setPen(QPen(theme::withAlpha(theme::kText, 0.7f), 1.2));
        for (int bits = 0; bits < 8; ++bits)
            for (const int bit : {1, 2, 4})
                if ((bits & bit) == 0 && corner(bits) && corner(bits | bit))
                    painter.drawLine(*corner(bits), *corner(bits | bit));
        for (int side = 0; side < 6; ++side)
            paintHandle(painter, handles()[side],
                        side == side_ ? theme::kText : theme::kAxisColors[side / 2]);
    }

private:
    QWidget* cornerRow(int end) {
        QLabel* title = makeLabel(end == 0 ? "From" : "To");
        title->setFixedWidth(40);
        for (int axis = 0; axis < 3; ++axis) {
            fields_[end][axis] =
                lengthField(title->text() + ' ' + QChar('X' + axis), norm(corners_[1] - corners_[0]));
            connect(fields_[end][axis], &QDoubleSpinBox::valueChanged, this, [this, end, axis](double value) {
                corners_[end][axis] = float(value);
                wasDragged_ = true;
                preview();
            });
        }
        return layRow(nullptr, {title, fields_[end][0], fields_[end][1], fields_[end][2], nullptr});
    }

    /// The display frame, turned with the box.
    [[nodiscard]] DisplayFrame display() const {
        QMatrix4x4 turnedFromDisplay;
        turnedFromDisplay.rotate(float(-turnDegrees_), 0, 0, 1);
        return {turnedFromDisplay * viewport().displayFrame().displayFromWorld};
    }
    [[nodiscard]] std::optional<QPointF> onScreen(Vec3f point) const {
        return viewport().project(display().toWorld(point));
    }
    /// Sides count low x, high x, low y and so on.
    [[nodiscard]] Vec3f centreOf(int side) const {
        Vec3f centre = (corners_[0] + corners_[1]) / 2;
        centre[side / 2] = corners_[side % 2][side / 2];
        return centre;
    }

    void encloseModel() {
        constexpr float kMargin = 0.02f;  // Of the diagonal, so that a side cuts nothing until it is moved.
        corners_ = modelBox(display());
        const Vec3f margin = Vec3f{1, 1, 1} * (kMargin * norm(corners_[1] - corners_[0]) + 1e-6f);
        corners_[0] -= margin;
        corners_[1] += margin;
    }

    /// The box turns about its centre; one that was never dragged goes on enclosing the model.
    void setTurn(int degrees) {
        const Vec3f middle = (corners_[0] + corners_[1]) / 2, inWorld = display().toWorld(middle);
        turnDegrees_ = degrees;
        for (Vec3f& corner : corners_) corner += display().toDisplay(inWorld) - middle;
        if (!wasDragged_) encloseModel();
        preview();
    }

    void preview() {
        for (int side = 0; side < 6; ++side) {
            const QSignalBlocker quiet(fields_[side % 2][side / 2]);
            fields_[side % 2][side / 2]->setValue(corners_[side % 2][side / 2]);
        }
        size_->setText("Drag the sides of the box: " + sizeText(corners_[1] - corners_[0]));
        QMatrix4x4 displayFromCrop;
        displayFromCrop.translate(toQt((corners_[0] + corners_[1]) / 2));
        displayFromCrop.scale(toQt((corners_[1] - corners_[0]) / 2));
        viewport().setCrop(displayFromCrop.inverted() * display().displayFromWorld);
    }

    /// The finished model is cut as it is. From an earlier stage the rest is made anew, within the box.
    void crop() {
        for (int side = 0; side < 6; ++side) fields_[side % 2][side / 2]->interpretText();
        if (isFinishedModel(*context_.session.workspace(), context_.stage)) {
            mendAtOnce(nullptr, [a = corners_[0], b = corners_[1],
                                 turn = radians(double(turnDegrees_))](const Workspace& workspace) {
                SeenFrame frame = frameOfResults(workspace);
                frame.anchoring.frameFromSolve =
                    Similarity{.rotation = rotationFromAxisAngle(Vec3d{0, 0, -turn})} *
                    frame.anchoring.frameFromSolve;
                return mendEdit(frame, "keep", {{mend::Pick::Kind::Box, {a.x, a.y, a.z, b.x, b.y, b.z}}});
            });
            return context_.leave();
        }
        apply(
            [low = corners_[0].as<double>(), high = corners_[1].as<double>(),
             turn = turnDegrees_](const Workspace& workspace) {
                return cropEdit({frameOfResults(workspace).required(Crop::kKind)}, low, high, turn);
            },
            true);
    }

    std::array<Vec3f, 2> corners_;  ///< In the frame `display()`.
    QDoubleSpinBox* fields_[2][3] = {};
    QLabel* size_ = makeLabel("", "muted");
    int side_ = -1, turnDegrees_ = 0;
    bool wasDragged_ = false;
};

}  // namespace

EditTool* makeCropTool(EditTool::Context context) {
    return new CropTool(std::move(context));
}

}  // namespace maquette
