#include <QActionGroup>
#include <QStackedWidget>

#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/theme.h"
#include "ui/views/camera_scene.h"
#include "ui/views/lens_table.h"
#include "ui/views/residual_pane.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

const QString kOtherPoints = "Points at rest";

/// Photos joining the model and the adjuster moving it, beside the residuals in two photos.
class CamerasView final : public ModelView {
public:
    CamerasView(Session& session, const std::string& stage)
        : ModelView(session, stage), pane_(new ResidualPane(session)), lenses_(new LensTable) {
        auto* side = new QStackedWidget;
        side->addWidget(pane_);
        side->addWidget(lenses_);
        auto* sideBar = new QToolBar;
        addSidePane(layColumn(nullptr, {sideBar, side}, 0));
        toolBar().addSeparator();
        addChoice({"By error", "In colour"}, [this](int index) {
            showsErrors_ = index == 0;
            redraw();
        });
        const QActionGroup& panes = addChoice({"Residuals", "Lenses"}, [this, side](int index) {
            side->setCurrentIndex(index);
            emit this->session().loaded();  // For the timeline, whose last plot changes.
            redraw();
        });
        for (QAction* action : panes.actions()) toolBar().removeAction(action);
        sideBar->addActions(panes.actions());
    }

    std::vector<PlotSpec> plots() const override {
        return {{"mean_cost", "Mean cost", PlotAxis::Log},
                {"damping", "Damping", PlotAxis::Log},
                {"step_px", "Step size (px)", PlotAxis::Log},
                lenses_->isHidden() ? PlotSpec{"photos", "Photos placed", PlotAxis::Total}
                                    : PlotSpec{"focal_px", "Focal length (px)"}};
    }

private:
    void refresh() override {
        ModelView::refresh();
        explain(explanationOf(stage(), cursorStep().phase));
        ColorScale scale = scale_;
        if (showsErrors_) scale.title.clear();  // The viewport has the legend.
        if (!isCompanion()) pane_->refresh(scene_, scale);
    }

    void showStep(const StepRecord& step) override {
        const auto solved = session().results().cameras();
        show(sceneOfStep(step.snapshot, stepPhotos(), solved.get(), session().transfer()), solved.get());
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
        if (solved) return show(sceneOfResult(*solved, pane_->photos()), solved.get());
        scene_.reset();
        lenses_->clear();
        ModelView::showResult();
    }

    void show(CameraScene scene, const SolvedCameras* solved) {
        scene_ = std::make_shared<const CameraScene>(std::move(scene));
        scale_ = {"Reprojection error", "px", 0, usualErrorRangePx(solved), Ramp::Error};
        if (!lenses_->isHidden()) showLenses(solved);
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

    void showLenses(const SolvedCameras* solved) {
        std::vector<LensRow> result, step;
        if (solved != nullptr && workspace().stage(stage()).manifest)
            for (const CameraGlyph& glyph : solved->glyphs)
                addToLens(result, glyph.lens.as<double>(), glyph.photo);
        for (const SceneCamera& camera : scene_->cameras)
            if (!scene_->isOfFewPhotos && camera.state != CameraState::Awaited)
                addToLens(step, camera.glyph.lens.as<double>(), camera.glyph.photo);
        lenses_->showLenses(result, step);
    }

    ResidualPane* pane_;
    LensTable* lenses_;
    std::shared_ptr<const CameraScene> scene_;
    ColorScale scale_;
    bool showsErrors_ = true;
};

}  // namespace

AlgorithmView* makeCamerasView(Session& session, const std::string& stage) {
    return new CamerasView(session, stage);
}

}  // namespace maquette
