#include <QPainter>

#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/camera_scene.h"
#include "ui/views/marks.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

const QString kOtherPoints = "Points at rest";

/// Photos joining the model and the adjuster moving it, beside the residuals in one photo.
class CamerasView final : public ModelView {
public:
    CamerasView(Session& session, const std::string& stage)
        : ModelView(session, stage), pane_(new ImageCanvas(session.transfer())) {
        addSidePane(pane_);
        pane_->setAccessibleName("Residuals");
        pane_->paintOverlay = [this](QPainter& painter) {
            if (pane_->layerNames().isEmpty()) return;
            const QRectF tag = paintTag(painter, {10, 10}, paneTitle_);
            paintTag(painter, tag.bottomLeft() + QPointF(0, 4), paneNote_, theme::kMuted);
        };
        toolBar().addSeparator();
        addChoice({"By error", "In colour"}, [this](int index) {
            showsErrors_ = index == 0;
            redraw();
        });
    }

    std::vector<PlotSpec> plots() const override {
        return {{"cost", "Cost", PlotAxis::Log},
                {"damping", "Damping", PlotAxis::Log},
                {"step_px", "Step size (px)", PlotAxis::Log},
                {"photos", "Photos placed", PlotAxis::Total}};
    }

private:
    void refresh() override {
        ModelView::refresh();
        explain(explanationOf(stage(), cursorStep().phase));
        const int index = session().selection().photo;
        if (isCompanion() || index >= int(workspace().photos().size())) return;
        const Photo& photo = workspace().photos()[index];
        const std::shared_ptr<const LoadedPhoto> loaded = session().photos().photo(photo);
        if (!loaded || !paneMemo_.changes({loaded, scene_})) return;
        pane_->setPlaceholder(loaded->error);
        loaded->pixels&& scene_ ? showResiduals(*loaded, index) : pane_->clearLayers();
    }

    void showStep(const StepRecord& step) override {
        const auto solved = session().results().cameras();
        show(sceneOfStep(step.snapshot, solved.get(), session().transfer()), solved.get());
        // An adjustment moves a sample of the points; the others wait where the step before it left them.
        int before = step.phase == "adjust" ? position() : -1;
        while (before >= 0 && steps()[before].phase == "adjust") --before;
        PointsLayer rest;
        rest.positions = {before >= 0 ? arrayOf(steps()[before].snapshot, "points") : nullptr};
        rest.paint.color = theme::kFaint;
        rest.worldFromModel = scene_->worldFromModel;
        rest.positions ? viewport().setLayer(kOtherPoints, rest) : viewport().removeLayer(kOtherPoints);
    }

    void showResult() override {
        viewport().removeLayer(kOtherPoints);
        const auto solved = session().results().cameras();
        if (solved) return show(sceneOfResult(*solved, session().selection().photo), solved.get());
        scene_.reset();
        ModelView::showResult();
    }

    void show(CameraScene scene, const SolvedCameras* solved) {
        scene_ = std::make_shared<const CameraScene>(std::move(scene));
        scale_ = {"Reprojection error", "px", 0, usualErrorRangePx(solved), Ramp::Error};
        PointsLayer points;
        points.positions = {scene_->points};
        points.worldFromModel = scene_->worldFromModel;
        points.paint.colors = {scene_->colors};
        if (showsErrors_) points.paint.values = {scene_->errorsPx};
        points.paint.scale = scale_;
        points.sizePx = countOf(scene_->points) < 50'000 ? 3 : 2;
        viewport().setLayer(kPoints, points);

        std::vector<CameraGlyph> glyphs;
        for (const SceneCamera& camera : scene_->cameras) {
            CameraGlyph& glyph = glyphs.emplace_back(camera.glyph);
            if (camera.state == CameraState::Awaited)
                glyph.color = theme::withAlpha(theme::kFaint, 0.7f);
            else if (camera.state == CameraState::Joined || glyph.photo == session().selection().photo)
                glyph.color = Qt::white;
            else if (showsErrors_ && camera.errorPx >= 0)
                glyph.color = scale_.colorOf(camera.errorPx);
        }
        showCameras(std::move(glyphs));
    }

    void showResiduals(const LoadedPhoto& photo, int index) {
        ResidualsLayer layer;
        layer.observations = scene_->observations;
        layer.pixels = scene_->pixels;
        layer.residuals = scene_->residuals;
        layer.photo = index;
        layer.scale = scale_;
        layer.scale.title.clear();
        if (!showsErrors_) layer.scale.title = scale_.title;
        // The legend's largest error reaches across a thirtieth of the photo.
        layer.magnification = std::max(1.0f, 5 * std::round(float(photo.info.width) / (150 * scale_.high)));
        pane_->setWorld(photo.extent(), photo.upright());
        pane_->setLayer("Photo", layerOf(photo, 0.55f));
        pane_->setLayer("Residuals", layer);
        const bool isPlaced =
            std::any_of(scene_->cameras.begin(), scene_->cameras.end(), [index](const auto& camera) {
                return camera.glyph.photo == index && camera.state != CameraState::Awaited;
            });
        paneTitle_ = toQt(workspace().photos()[index].name);
        paneNote_ =
            isPlaced ? QString("Residuals, magnified %1 times").arg(layer.magnification) : "Not placed";
    }

    ImageCanvas* pane_;
    std::shared_ptr<const CameraScene> scene_;
    ColorScale scale_;
    Memo paneMemo_;
    QString paneTitle_, paneNote_;
    bool showsErrors_ = true;
};

}  // namespace

AlgorithmView* makeCamerasView(Session& session, const std::string& stage) {
    return new CamerasView(session, stage);
}

}  // namespace maquette
