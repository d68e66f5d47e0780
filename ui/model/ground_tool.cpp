#include <QPainter>
#include "core/pipeline/edits/ground.h"
#include "ui/model/edit_tools.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Three clicked points of the model become the ground.
class GroundTool final : public EditTool {
public:
    explicit GroundTool(Context context) : EditTool(std::move(context)) {
        layRow(this, {makeLabel("Click three points of the ground, far apart.")});
    }

    void click(QPointF position) override {
        const std::optional<Vec3f> point = viewport().pick(position);
        if (!point) return;
        points_.push_back(*point);
        if (points_.size() != 3) return;
        apply([a = shown(0), b = shown(1), c = shown(2)](
                  const Workspace& workspace) { return groundEdit(frameOfResults(workspace), a, b, c); },
              false);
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

private:
    [[nodiscard]] Vec3d shown(int index) const {
        return viewport().displayFrame().toDisplay(points_[index]).as<double>();
    }

    std::vector<Vec3f> points_;
};

}  // namespace

EditTool* makeGroundTool(EditTool::Context context) {
    return new GroundTool(std::move(context));
}

}  // namespace maquette
