#include "core/pipeline/hold_out.h"
#include "core/pipeline/stages/splats_stage.h"
#include "core/splat/trainer.h"
#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/views/fetch.h"
#include "ui/views/splat_layer.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

constexpr const char* kSplatsLayer = "Splats";

struct LoadedSplats {
    std::shared_ptr<const SplatScene> scene;
    Roster photos;  ///< Of the scene's exposures.
    ArrayRef centres;
};

LoadedSplats load(const Workspace& workspace) {
    LoadedSplats loaded{workspace.results().read(kSplats), workspace.results().rosterOf(kSplats)};
    std::vector<Vec3f> centres;
    for (const Splat& one : loaded.scene->splats.download()) centres.push_back(one.position);
    loaded.centres = hostArray(std::move(centres));
    return loaded;
}

/// The scene as it sharpens, from wherever the user flies.
class SplatsView final : public ModelView {
public:
    SplatsView(Session& session, const std::string& stage)
        : ModelView(session, stage),
          result_(session, *this, "Load the splats"),
          pictures_(
              session.backend(), [this] { viewport().update(); },
              [&session](const ErrorInfo& error) { session.tell(error); }) {
        for (const QString& name : {Viewport::kDepthShading, Viewport::kGrid})
            viewport().setLayerVisible(name, false);
    }
    SplatsView(const SplatsView&) = delete;
    SplatsView& operator=(const SplatsView&) = delete;
    /// The viewport outlives the members, and its layer points to them.
    ~SplatsView() override { viewport().removeLayer(kSplatsLayer); }

    std::vector<PlotSpec> plots() const override {
        std::vector<PlotSpec> all{{"loss", "Loss"}, {"splats", "Splats", PlotAxis::Total}};
        if (optionsFrom<HoldOutOptions>(workspace().project().settings).every > 0)
            all.insert(all.begin() + 1, {"psnr", "Held-out score, dB"});
        return all;
    }

private:
    void refresh() override {
        const StageStatus& status = workspace().stage(stage());
        if (status.manifest)
            result_.want(versionOf(status),
                         [current = session().workspace()](JobControl&) { return load(*current); });
        // The last result stays while an edit is applied to it.
        const auto loaded = status.manifest || session().activeRun() ? result_.value() : nullptr;
        if (std::exchange(loaded_, loaded) != loaded) redraw();
        ModelView::refresh();
    }

    void showStep(const StepRecord& step) override {
        SplatLayer layer;
        const std::vector<SplatSky> sky = session().transfer().read<SplatSky>(arrayOf(step.snapshot, "sky"));
        layer.splats = {step.snapshot, splatsIn(*step.snapshot), sky.empty() ? SplatSky{} : sky.front()};
        layer.shapes = arrayOf(step.snapshot, "splats");
        layer.exposure = [] { return SplatExposure{}; };
        showSplats(std::move(layer), step.phase);
    }

    void showResult() override {
        if (!loaded_) {
            viewport().removeLayer(kSplatsLayer);
            return ModelView::showResult();
        }
        const SplatScene& scene = *loaded_->scene;
        SplatLayer layer;
        layer.splats = {loaded_->scene, scene.spans(), scene.sky};
        layer.shapes = arrayOf(loaded_->scene, scene.splats);
        layer.positions = {loaded_->centres};
        layer.exposure = [this, loaded = loaded_] {
            const int view =
                viewport().photo() ? numberIn(loaded->photos, viewport().photo()->camera.photo) : -1;
            return view < 0 ? SplatExposure{} : loaded->scene->exposures.at(view);
        };
        showSplats(std::move(layer), "");
    }

    void showSplats(SplatLayer layer, const std::string& phase) {
        layer.pictures = &pictures_;
        showGeometry({});
        viewport().setLayer(kSplatsLayer, std::move(layer));
        const auto cameras = session().results().cameras();
        showCameras(cameras ? cameras->glyphs : std::vector<CameraGlyph>());
        if (const auto* usual = dynamic_cast<const CamerasLayer*>(viewport().layer(kCameras))) {
            CamerasLayer unfitted = *usual;
            unfitted.isFitted = false;
            viewport().setLayer(kCameras, std::move(unfitted));
        }
        explain(explanationOf(stage(), phase, kindName()));
    }

    Fetch<LoadedSplats> result_;
    std::shared_ptr<const LoadedSplats> loaded_;
    SplatPictures pictures_;
};

}  // namespace

AlgorithmView* makeSplatsView(Session& session, const std::string& stage) {
    return new SplatsView(session, stage);
}

}  // namespace maquette
