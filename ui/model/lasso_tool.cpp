#include <QMouseEvent>
#include <QPainter>
#include "core/mend/screen.h"
#include "core/pipeline/edits/erase.h"
#include "ui/model/edit_tools.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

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
        viewport().holdStill();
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

}  // namespace

EditTool* makeLassoTool(EditTool::Context context) {
    return new LassoTool(std::move(context));
}

}  // namespace maquette
