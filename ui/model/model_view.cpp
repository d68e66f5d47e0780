#include "ui/model/model_view.h"

#include <QActionGroup>
#include <QHideEvent>
#include <QMenu>
#include <QPainter>

#include "core/base/statistics.h"
#include "core/pipeline/exports/mesh.h"
#include "ui/measure/control.h"
#include "ui/model/coverage.h"
#include "ui/model/explanations.h"
#include "ui/model/model_tools.h"
#include "ui/model/photo_bar.h"
#include "ui/model/point_card.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kModesInBar = 3;
/// Properties of the session, by which each 3D view opens as the last one was left.
constexpr const char *kMode = "view_mode", *kIsOrthographic = "view_is_orthographic",
                     *kIsFitted = "view_is_fitted";

/// What was filled in has no value, which draws a mesh grey and hides a point.
Paint uncertaintyPaint(std::vector<float> deviations, const DisplayFrame& frame, bool isMesh) {
    constexpr std::size_t kSamples = 10'000;
    constexpr double kOnTheScale = 0.95;
    const float scale = frame.scale() * (frame.isInMetres ? 1000.0f : 1.0f);
    for (float& deviation : deviations) deviation = deviation < 0 ? NAN : deviation * scale;
    std::vector<float> sample = thinned(deviations, kSamples);
    std::erase_if(sample, [](float deviation) { return !(deviation > 0); });
    const float high = sample.empty() ? 1 : quantile(sample, kOnTheScale);
    return {.values = {hostArray(std::move(deviations))},
            .scale = {isMesh ? "Error; grey: filled in" : "Error", frame.isInMetres ? "mm" : "", 0, high,
                      Ramp::Error}};
}

}  // namespace

ModelView::ModelView(Session& session, const std::string& stage)
    : AlgorithmView(session, stage),
      viewport_(new Viewport(session.transfer())),
      photoBar_(new PhotoBar(session, *viewport_)),
      pointCard_(new PointCard(session, *viewport_)) {
    setContent(viewport_);
    setFocusProxy(viewport_);
    tools_ = new ModelTools(session, *viewport_, toolBar(), stage,
                            [this](std::shared_ptr<const DrawnGeometry> geometry) {
                                anticipated_ = std::move(geometry);
                                anticipatedRecipe_ = workspace().stage(this->stage()).recipe;
                                // At once, or a frame would be spent on the old model first.
                                if (isVisible()) refresh();
                            });
    if (isDense(workspace(), stage)) toolBar().addSeparator();
    addShadingActions();
    toolBar().addSeparator();
    addViewActions();

    auto* cards = new QVBoxLayout(viewport_);
    cards->addWidget(tools_, 0, Qt::AlignHCenter);
    cards->addWidget(photoBar_, 0, Qt::AlignHCenter);
    cards->addWidget(pointCard_, 0, Qt::AlignRight);
    cards->addStretch();
    cards->setSizeConstraint(QLayout::SetNoConstraint);

    viewport_->onClick = [this](QPointF position) { clicked(position); };
    viewport_->onDoubleClick = [this](QPointF position) {
        if (const std::optional<int> photo = viewport_->pickCamera(position)) photoBar_->lookThrough(*photo);
    };
    viewport_->paintOverlay = [this, flags = new ControlFlags(session, *viewport_)](QPainter& painter) {
        flags->paint(painter);
        paintOverlay(painter);
    };

    viewport_->addAction("Leave", Qt::Key_Escape, this, [this] {
        tools_->leave();
        pointCard_->dismiss();
        viewport_->leavePhoto();
    });
}

void ModelView::addShadingActions() {
    const std::tuple<Shading, QString, const char*> choices[] = {
        {Shading::Color, "color", "In colour"},
        {Shading::Lit, "solid", "Shaded"},
        {Shading::Wireframe, "wireframe", "Wireframe"},
        {Shading::Normals, "normals", "By normal"},
        {Shading::Lit, "uncertainty", "By uncertainty"}};
    auto* group = new QActionGroup(this);
    for (const auto& [shading, icon, name] : choices) {
        // The rarer ones are in the menu of layers.
        QWidget* const owner =
            group->actions().size() < kModesInBar ? static_cast<QWidget*>(&toolBar()) : viewport_;
        QAction* action = owner->addAction(theme::icon(icon), name, this,
                                           [this, chosen = shading, isUncertainty = icon == "uncertainty"] {
                                               shading_ = chosen;
                                               showsUncertainty_ = isUncertainty;
                                               redraw();
                                           });
        action->setCheckable(true);
        action->setChecked(shading == shading_);
        action->setShortcut(QKeySequence(QString("Shift+F%1").arg(group->actions().size() + 1)));
        action->setVisible(
            isDense(workspace(), stage()) &&
            (shading != Shading::Wireframe || !workspace().stage(stage()).stage->makes(kCloud)));
        group->addAction(action);
    }
    addCoverageAction(*group);
    showShortcutsInTips(*group);
}

void ModelView::addCoverageAction(QActionGroup& modes) {
    modes_ = &modes;
    coverage_ = new Coverage(session(), this, [this] { redraw(); });
    showsCoverage_ = viewport_->addAction(theme::icon("coverage"), "By how many photos see it",
                                          QKeySequence("Shift+F6"), this, [this] {
                                              shading_ = Shading::Lit;
                                              redraw();
                                          });
    showsCoverage_->setCheckable(true);
    showsCoverage_->setVisible(makesMesh(*workspace().stage(stage()).stage) &&
                               anyHas(workspace().captures(), &CaptureKind::hasCameras));
    modes.addAction(showsCoverage_);
    connect(&modes, &QActionGroup::triggered, this,
            [this](QAction* action) { session().setProperty(kMode, action->text()); });
}

void ModelView::addViewActions() {
    addFitAction(*viewport_);
    QToolButton* axes = makeMenuButton("axes", "Look along an axis");
    QMenu* sides = axes->menu();
    const char* names[] = {"Front\t1", "Back\tCtrl+1", "Left\tCtrl+3",
                           "Right\t3", "Top\t7",       "Bottom\tCtrl+7"};
    for (int side = 0; side < 6; ++side)
        sides->addAction(names[side], this, [this, side] { viewport_->lookFrom(AxisView(side)); });
    toolBar().addWidget(axes);
    orthographic_ = viewport_->addAction(theme::icon("orthographic"), "Orthographic view", Qt::Key_5, this,
                                         [this](bool isOn) {
                                             viewport_->setOrthographic(isOn);
                                             session().setProperty(kIsOrthographic, isOn);
                                         });
    orthographic_->setCheckable(true);
    sides->addSeparator();
    sides->addAction(orthographic_);
    toolBar()
        .addAction(theme::icon("camera"), "Look through the selected photo (P)", Qt::Key_P, this,
                   [this] {
                       viewport_->photo() ? viewport_->leavePhoto()
                                          : photoBar_->lookThrough(session().selection().photo);
                   })
        ->setVisible(anyHas(workspace().captures(), &CaptureKind::hasCameras));
    QToolButton* layers = makeMenuButton("layers", "Layers");
    connect(layers->menu(), &QMenu::aboutToShow, this, [this, layers] { fillLayerMenu(*layers->menu()); });
    toolBar().addWidget(layers);
}

void ModelView::fillLayerMenu(QMenu& menu) {
    menu.clear();
    for (const QString& name :
         viewport_->layerNames() + QStringList{Viewport::kGrid, Viewport::kAxes, Viewport::kDepthShading}) {
        if (name == Viewport::kGrid) menu.addSeparator();
        QAction* action =
            menu.addAction(name, this, [this, name](bool isOn) { viewport_->setLayerVisible(name, isOn); });
        action->setCheckable(true);
        action->setChecked(viewport_->isLayerVisible(name));
    }
    menu.addSeparator();
    menu.addActions(modes_->actions().mid(kModesInBar));
}

void ModelView::lookThrough(int photo) {
    refresh();
    photoBar_->lookThrough(photo);
}

void ModelView::redraw() {
    shown_.reset();
    invalidate();
}

std::shared_ptr<const DrawnGeometry> ModelView::resultGeometry() const {
    if (anticipated_) return anticipated_;
    for (int index = workspace().graph().indexOf(stage()); index >= 0; --index) {
        const StageStatus& status = workspace().everyStage()[index];
        if (!isDense(workspace(), status.name) ||
            frameOf(workspace(), status.name) != frameOf(workspace(), stage()))
            break;
        const auto geometry = session().results().geometry(status.name);
        if (geometry || status.manifest) return geometry;
    }
    const auto cameras = session().results().cameras();
    return cameras ? std::shared_ptr<const DrawnGeometry>(cameras, &cameras->points) : nullptr;
}

void ModelView::refresh() {
    const StepRecord step = session().shownStep();
    const auto cameras = session().results().cameras();
    viewport_->setPlaceholder(absence());
    const QString note = isUpToDate(workspace().stage(stage())) ? ""
                         : workspace().stage(stage()).isOutdated
                             ? "Made by an earlier release: press Run to renew it"
                         : workspace().stage(stage()).state == StageState::Skipped ? "This stage is skipped"
                         : session().activeRun() || isCompanion()                  ? "In progress"
                                                                                   : "Out of date: press Run";
    if (std::exchange(note_, note) != note) viewport_->updateOverlay();
    tools_->setAvailable(cameras && !step.snapshot && frameOf(workspace(), stage()) == kNone &&
                         posesStage(workspace()).manifest);
    if (anticipated_) {
        const StageStatus& status = workspace().stage(stage());
        static_cast<void>(session().results().geometry(stage()));  // Starts to load the result, if it is new.
        if (status.recipe != anticipatedRecipe_ || (status.manifest && !session().results().isBusy()))
            anticipated_.reset();
    }
    const Shown wanted{step.snapshot, cameras, resultGeometry(), session().selection().photo};
    if (shown_ == wanted) return;
    if (shown_ && (shown_->cameras != wanted.cameras || step.snapshot)) pointCard_->dismiss();
    shown_ = wanted;
    viewport_->setDisplayFrame(cameras ? cameras->display : DisplayFrame());
    step.snapshot ? showStep(step) : showResult();
}

void ModelView::showStep(const StepRecord& step) {
    const auto array = [&](const char* name) { return arrayOf(step.snapshot, name); };
    showResult();
    if (array("positions"))
        showGeometry({array("positions"), array("normals"), array("colors"), array("faces")});
    explain(explanationOf(stage(), step.phase, kindName()));
}

void ModelView::showResult() {
    const auto geometry = resultGeometry();
    const auto cameras = session().results().cameras();
    showGeometry(geometry ? *geometry : DrawnGeometry());
    showCameras(cameras && geometry ? cameras->glyphs : std::vector<CameraGlyph>());
    explain(explanationOf(stage(), "", kindName()));
}

void ModelView::showGeometry(const DrawnGeometry& geometry) {
    TexturedLayer layer;
    layer.pages = geometry.pages;
    layer.positions = {geometry.positions};
    layer.normals = {geometry.normals};
    layer.footprints = {geometry.footprints};
    layer.faces = geometry.faces;
    layer.shading = shading_ == Shading::Color && !geometry.colors ? Shading::Lit : shading_;
    if (shading_ == Shading::Color) layer.paint.colors = {geometry.colors};
    if (showsUncertainty_ && !geometry.deviations.empty()) {
        const auto cameras = session().results().cameras();
        layer.paint = uncertaintyPaint(geometry.deviations, cameras ? cameras->display : DisplayFrame(),
                                       geometry.faces != nullptr);
    }
    if (showsCoverage_->isChecked() && !session().shownStep().snapshot)
        layer.paint = coverage_->paintOf(geometry);
    layer.sizePx = pointSizeFor(countOf(geometry.positions));
    geometry.faces ? viewport_->setLayer(kMesh, layer) : viewport_->removeLayer(kMesh);
    geometry.positions && !geometry.faces ? viewport_->setLayer(kPoints, PointsLayer(layer))
                                          : viewport_->removeLayer(kPoints);
}

void ModelView::showCameras(std::vector<CameraGlyph> glyphs) {
    if (glyphs.empty()) return viewport_->removeLayer(kCameras);
    for (CameraGlyph& glyph : glyphs)
        if (glyph.photo == session().selection().photo && !glyph.color.isValid())
            glyph.color = theme::kWarning;
    CamerasLayer layer(std::move(glyphs));
    layer.isFitted = !isDense(workspace(), stage());
    viewport_->setLayer(kCameras, std::move(layer));
}

void ModelView::clicked(QPointF position) {
    const std::optional<int> photo = viewport_->pickCamera(position);
    const std::optional<Vec3f> point = photo ? std::nullopt : viewport_->pick(position);
    if (photo) session().selectPhotos(*photo);
    point ? pointCard_->inspect(*point, isDense(workspace(), stage())) : pointCard_->dismiss();
}

void ModelView::paintOverlay(QPainter& painter) const {
    pointCard_->paintRays(painter);
    const auto* model =
        dynamic_cast<const PointsLayer*>(viewport_->layer(viewport_->layer(kMesh) ? kMesh : kPoints));
    if (model != nullptr && model->normals && shading_ == Shading::Normals)
        paintNormalLegend(painter, viewport_->rect());
    painter.setPen(theme::kWarning);
    if (model == nullptr) return;
    QRect place = painter.boundingRect(viewport_->rect().adjusted(12, 10, 0, 0), 0, note_);
    for (const QFrame* card : viewport_->findChildren<QFrame*>(Qt::FindDirectChildrenOnly))
        if (card->isVisible() && card->geometry().intersects(place))
            place.moveTop(card->geometry().bottom() + 6);
    painter.drawText(place, 0, note_);
}

void ModelView::showEvent(QShowEvent* event) {
    AlgorithmView::showEvent(event);
    if (event->spontaneous()) return;
    if (session().viewpoint) viewport_->setCamera(*session().viewpoint);
    if (session().viewpoint && session().property(kIsFitted).toBool()) viewport_->fit();
    if (orthographic_->isChecked() != session().property(kIsOrthographic).toBool()) orthographic_->trigger();
    for (QAction* mode : modes_->actions())
        if (mode->isVisible() && !mode->isChecked() && mode->text() == session().property(kMode).toString())
            mode->trigger();
}

void ModelView::hideEvent(QHideEvent* event) {
    if (event->spontaneous() || !session().workspace()) return;
    tools_->leave();
    viewport_->leavePhoto();
    session().viewpoint = viewport_->hasChosenDirection() ? std::optional(viewport_->camera()) : std::nullopt;
    session().setProperty(kIsFitted, viewport_->isFitted());
}

}  // namespace maquette
