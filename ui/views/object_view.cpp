#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

/// The rough model as it is fused, and then told into object, support and the rest.
class ObjectView final : public ModelView {
public:
    using ModelView::ModelView;

    std::vector<PlotSpec> plots() const override { return {{"points", "Points", PlotAxis::Total}}; }

private:
    /// The steps come before the object is stood up, so the cameras of the result do not belong with them.
    void showStep(const StepRecord& step) override {
        const auto array = [&](const char* name) { return arrayOf(step.snapshot, name); };
        showGeometry(step.snapshot->kind == "cloud"
                         ? DrawnGeometry{array("positions"), array("normals"), array("colors")}
                         : DrawnGeometry());
        showCameras({});
        viewport().setPlaceholder(step.snapshot->kind == "depth"
                                      ? "Making a rough model"
                                      : "Joining the photos of the object turned over");
        explain(explanationOf(stage(), step.phase, kindName()));
    }
};

}  // namespace

AlgorithmView* makeObjectView(Session& session, const std::string& stage) {
    return new ObjectView(session, stage);
}

}  // namespace maquette
