#include "ui/model/edit_tools.h"

#include <QAction>
#include <QDoubleSpinBox>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>

#include "core/base/text.h"
#include "core/mend/screen.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/mend.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr QPointF kOutOfSight(-100, -100);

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

    void hover(QPointF position) override {
        side_ = -1;
        double least = 14;
        for (int side = 0; side < 6; ++side) {
            const double distance = QLineF(handles()[side], position).length();
            if (distance >= least) continue;
            least = distance;
            side_ = side;
        }
    }

    /// Moves the side to where its axis passes nearest to the cursor's ray.
    void drag(QPointF position) override {
        const int axis = side_ / 2, end = side_ % 2;
        const Vec3f eye = display().toDisplay(viewport().unproject(position, 0));
        const Vec3f ray = normalized(
            display().toDisplay(viewport().unproject(position, viewport().camera().focusDistance)) - eye);
        const Vec3f offset = eye - centreOf(side_);
        const float sineSquared = 1 - square(ray[axis]), thinnest = 0.005f * norm(corners_[1] - corners_[0]);
        if (sineSquared < 0.01f) return;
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
        corners_ = modelBox(display());
        const Vec3f margin = Vec3f{1, 1, 1} * (0.02f * norm(corners_[1] - corners_[0]) + 1e-6f);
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

class LassoTool final : public EditTool {
public:
    explicit LassoTool(Context context)
        : EditTool(std::move(context)),
          target_(context_.stage == "mesh" ? EraseTarget::Faces : EraseTarget::Points) {
        const QString things = target_ == EraseTarget::Points ? "points" : "faces";
        hint_ = makeLabel("Draw around the " + things + " to delete, at any depth.");
        layRow(this, {hint_, keyedButton("Delete", {Qt::Key_Delete, Qt::Key_Return}, [this] { erase(); })},
               8);
    }

    bool press(const QMouseEvent& event) override {
        outline_ = QPolygonF({event.position()});
        view_ = currentView();
        return true;
    }

    void drag(QPointF position) override {
        if (!outline_.empty() && QLineF(outline_.back(), position).length() > 5) outline_ << position;
    }

    /// Colours and counts what the outline holds.
    void release(QPointF) override {
        const auto* model = dynamic_cast<const PointsLayer*>(viewport().layer(
            context_.stage == "splats" ? "Splats" : (target_ == EraseTarget::Points ? "Points" : "Mesh")));
        if (model == nullptr) return;
        viewport().setCamera(viewport().camera());  // Stops following the layers.
        lasso_ = {};
        for (int row = 0; row < 3; ++row) {
            lasso_.linear.rows[row] = fromQt(view_.row(row).toVector3D()).as<double>();
            lasso_.offset[row] = view_(row, 3);
        }
        for (const QPointF& corner : std::exchange(outline_, {}))
            lasso_.outline.push_back({corner.x(), corner.y()});
        std::vector<Vec3f> points = context_.session.transfer().read<Vec3f>(model->positions.array);
        const DisplayFrame& display = viewport().displayFrame();
        mend::forAll(points.size(), [&](std::size_t i) {
            if (!lasso_.contains(display.toDisplay(points[i]).as<double>())) points[i].x = NAN;
        });
        std::erase_if(points, [](Vec3f point) { return std::isnan(point.x); });
        hint_->setText(countText(double(points.size())) +
                       (target_ == EraseTarget::Points ? " points" : " vertices") +
                       " selected, at any depth.");
        PointsLayer held;
        held.positions = {hostArray(std::move(points))};
        held.paint.color = theme::kBad;
        held.sizePx = model->sizePx + 2;
        viewport().setLayer(kSelectionLayer, held);
    }

    void paint(QPainter& painter) override {
        if (view_ != currentView()) outline_.clear();
        painter.setPen(QPen(theme::kBad, 1.5));
        painter.setBrush(theme::withAlpha(theme::kBad, 0.25f));
        painter.drawPolygon(outline_);
    }

private:
    /// From the display frame to the widget's coordinates, with the depth as the third.
    [[nodiscard]] QMatrix4x4 currentView() const {
        return viewport().screenFromWorld() * viewport().displayFrame().displayFromWorld.inverted();
    }

    void erase() {
        if (lasso_.outline.size() < 3) return;
        apply([lasso = std::exchange(lasso_, {}), target = target_](
                  const Workspace& workspace) { return eraseEdit(frameOfResults(workspace), target, lasso); },
              true, true);
        viewport().removeLayer(kSelectionLayer);
        hint_->setText("Draw around the next to delete.");
    }

    EraseTarget target_;
    QLabel* hint_ = nullptr;
    Lasso lasso_;  ///< Of the last outline that was finished.
    QPolygonF outline_;
    QMatrix4x4 view_;  ///< That the outline was drawn in.
};

/// Collects clicked points of the model; one more than it needs starts again.
class PointsTool : public EditTool {
public:
    PointsTool(Context context, std::size_t needed) : EditTool(std::move(context)), needed_(needed) {}

    void click(QPointF position) override {
        const std::optional<Vec3f> point = viewport().pick(position);
        if (!point) return;
        if (isComplete()) points_.clear();
        points_.push_back(*point);
        pointsChanged();
    }

    QList<QPointF> handles() const override {
        QList<QPointF> positions;
        for (const Vec3f& point : points_)
            if (const std::optional<QPointF> at = viewport().project(point)) positions << *at;
        return positions;
    }

    void paint(QPainter& painter) override {
        const QPolygonF outline = handles();
        painter.setPen(QPen(theme::kWarning, 1.5));
        painter.drawPolygon(outline);
        for (const QPointF& at : outline) paintHandle(painter, at, theme::kWarning);
    }

protected:
    virtual void pointsChanged() = 0;
    [[nodiscard]] bool isComplete() const { return points_.size() == needed_; }
    [[nodiscard]] Vec3d shown(int index) const {
        return viewport().displayFrame().toDisplay(points_[index]).as<double>();
    }

    std::vector<Vec3f> points_;
    std::size_t needed_;
};

class GroundTool final : public PointsTool {
public:
    explicit GroundTool(Context context) : PointsTool(std::move(context), 3) {
        layRow(this, {makeLabel("Click three points of the ground, far apart.")});
    }

private:
    void pointsChanged() override {
        if (!isComplete()) return;
        apply([a = shown(0), b = shown(1), c = shown(2)](
                  const Workspace& workspace) { return groundEdit(frameOfResults(workspace), a, b, c); },
              false);
    }
};

}  // namespace

void EditTool::apply(std::function<Edit(const Workspace&)> make, bool trims, bool stays) {
    Session& session = context_.session;
    const StageStatus& status = session.workspace()->stage(context_.stage);
    const bool runs = trims && status.manifest &&
                      (isDense(*session.workspace(), context_.stage) || context_.stage == "splats");
    session.edit([make = std::move(make)](Project& project,
                                          const Workspace& workspace) { project.apply(make(workspace)); },
                 [&session, runs, stage = context_.stage] {
                     if (runs && !session.activeRun()) session.run({.targets = {stage}});
                 });
    if (!stays) context_.leave();
}

QWidget* EditTool::keyedButton(const QString& text, std::initializer_list<QKeySequence> keys,
                               std::function<void()> onPress, const char* role) {
    QPushButton* button = makeButton(text, std::move(onPress), role);
    button->addAction(text, button, &QPushButton::click)->setShortcuts(keys);
    return button;
}

EditTool* makeCropTool(EditTool::Context context) {
    return new CropTool(std::move(context));
}

EditTool* makeLassoTool(EditTool::Context context) {
    return new LassoTool(std::move(context));
}

EditTool* makeGroundTool(EditTool::Context context) {
    return new GroundTool(std::move(context));
}

}  // namespace maquette
