#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

/// The surface from coarse to fine. Until a step has one, the view shows the points that it is made from.
class MeshView final : public ModelView {
public:
    using ModelView::ModelView;

    std::vector<PlotSpec> plots() const override {
        return {{"cells", "Cells", PlotAxis::Log},
                {"cell_size", "Cell size", PlotAxis::Log},
                {"faces", "Faces", PlotAxis::Total}};
    }

private:
    void refresh() override {
        const StepRecord step = cursorStep();
        const bool isBare = !step.phase.empty() && !arrayOf(step.snapshot, "faces");
        ModelView::refresh();
        const auto cloud = isBare ? session().results().geometry("cloud") : nullptr;
        if (cloud && viewport().layer(kPoints) == nullptr) showGeometry(*cloud);
        if (std::exchange(wasBare_, isBare) && !isBare) redraw();
        explain(explanationOf(stage(), step.phase, kindName()));
    }

    bool wasBare_ = false;
};

}  // namespace

AlgorithmView* makeMeshView(Session& session, const std::string& stage) {
    return new MeshView(session, stage);
}

}  // namespace maquette
