#include "ui/model/model_view.h"
#include "ui/theme.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

/// The cloud as it grows, with the camera whose photo has just joined it.
class CloudView final : public ModelView {
public:
    using ModelView::ModelView;

    std::vector<PlotSpec> plots() const override { return {{"points", "Points", PlotAxis::Total}}; }

private:
    void showStep(const StepRecord& step) override {
        ModelView::showStep(step);
        const auto cameras = session().results().cameras();
        if (!cameras) return;
        std::set<int> fused;
        for (int at = position(); at >= 0; --at) fused.insert(steps()[at].photo);
        std::vector<CameraGlyph> glyphs = cameras->glyphs;
        for (CameraGlyph& glyph : glyphs)
            glyph.color = glyph.photo == step.photo     ? theme::kWarning
                          : fused.contains(glyph.photo) ? theme::kAccent
                                                        : theme::kFaint;
        showCameras(std::move(glyphs));
    }
};

}  // namespace

AlgorithmView* makeCloudView(Session& session, const std::string& stage) {
    return new CloudView(session, stage);
}

}  // namespace maquette
