#include <fmt/core.h>

#include <QActionGroup>
#include <QMenu>

#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/graph/keys.h"
#include "ui/map/map_tool.h"
#include "ui/model/explanations.h"
#include "ui/theme.h"
#include "ui/views/fetch.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// For each look: the key of its explanation.
constexpr const char* kLookNames[] = {"result", "photos", "shaded", "bare"};

/// The orthophoto or the heights, read from their tiles as finely as the zoom needs. It serves both stages.
class MapView final : public AlgorithmView {
public:
    MapView(Session& session, const std::string& stage)
        : AlgorithmView(session, stage),
          isOrtho_(stage == "ortho"),
          look_(isOrtho_ ? MapLook::Photo : MapLook::Surface),
          canvas_(new MapCanvas(session.transfer())),
          tools_(new QActionGroup(this)),
          tool_(new MapTool(session, *canvas_, [this] { closeTool(); })),
          scene_(session, *this, "Reading the maps"),
          whole_(session, *this, "Drawing the map"),
          detail_(session, *this, "Drawing the map"),
          step_(session, *this, "Drawing the step") {
        const int first = int(look_);
        addChoice(QStringList{"Photo", "Seams", "Surface", "Terrain"}.mid(first),
                  [this, first](int index) { look_ = MapLook(first + index); });
        toolBar().addSeparator();
        addTools();
        toolBar().addSeparator();
        toolBar().addAction(theme::icon("fit"), "Fit", canvas_, &MapCanvas::fit);
        addLayerMenu();
        setContent(canvas_);
        canvas_->setLayerVisible(MapCanvas::kContours, !isOrtho_);
        canvas_->setLayerVisible(MapCanvas::kCameras, isOrtho_);
        canvas_->onViewMoved = [this] { invalidate(); };
        canvas_->onResized = [this] { tool_->present(); };
        canvas_->onClick = [this](QPointF position) {
            this->session().selectPhotos(canvas_->photoAt(position));
        };
    }

    std::vector<PlotSpec> plots() const override {
        if (isOrtho_)
            return {{"seam_length", "Length of the seams", PlotAxis::Total},
                    {"seams_on_objects", "Seams on objects", PlotAxis::Share},
                    {"photos", "Photos in the block"}};
        return {{"objects", "Objects", PlotAxis::Share}, {"window", "Width of the opening"}};
    }

private:
    void addTools() {
        tools_->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
        tools_->setParent(&toolBar());  // A companion follows the view's own groups.
        for (const auto& [icon, name, purpose] :
             {std::tuple{"ruler", "Measure on the map", MapTool::Purpose::Measure},
              {"crop", "Boundary", MapTool::Purpose::Boundary}}) {
            QAction* action =
                toolBar().addAction(theme::icon(icon), name, this, [this, wanted = purpose](bool isOn) {
                    tool_->start(isOn ? wanted : MapTool::Purpose::None);
                });
            action->setCheckable(true);
            tools_->addAction(action);
        }
    }

    void closeTool() {
        if (QAction* action = tools_->checkedAction()) action->setChecked(false);
        tool_->start(MapTool::Purpose::None);
    }

    void addLayerMenu() {
        QToolButton* button = makeMenuButton("layers", "Layers");
        QMenu* menu = button->menu();
        for (const char* name : {MapCanvas::kContours, MapCanvas::kCameras, MapCanvas::kControl}) {
            QAction* action = menu->addAction(name, this, [this, name](bool isOn) {
                canvas_->setLayerVisible(name, isOn);
                invalidate();
            });
            action->setCheckable(true);
            connect(menu, &QMenu::aboutToShow, action,
                    [this, action, name] { action->setChecked(canvas_->isLayerVisible(name)); });
        }
        toolBar().addWidget(button);
    }

    void refresh() override {
        const StepRecord step = cursorStep();
        const bool showsResult = position() < 0 && workspace().stage(stage()).manifest;
        canvas_->setPlaceholder(absence());
        canvas_->setSelectedPhoto(session().selection().photo);
        if (showsResult) {
            showResult();
        } else {
            canvas_->showScene(nullptr, false);
            showStep(step.snapshot);
        }
        explain(explanationOf(stage(), showsResult ? kLookNames[int(look_)] : step.phase));
        tools_->setEnabled(canvas_->scene() != nullptr);
        tool_->present();
    }

    void show(const std::shared_ptr<const void>& wholeOwner, const MapPicture& whole,
              const std::shared_ptr<const void>& detailOwner, const MapPicture& detail) {
        const bool isNew = shownWhole_.changes({wholeOwner});
        if (isNew) canvas_->showWhole(whole);
        if (shownDetail_.changes({detailOwner}) || isNew) canvas_->showDetail(detail);
    }

    void showStep(const std::shared_ptr<const Snapshot>& snapshot) {
        if (!snapshot) return show(nullptr, {}, nullptr, {});
        // The pictures hold on to their snapshot, so that no other takes its address.
        step_.want(fmt::format("{}", static_cast<const void*>(snapshot.get())),
                   [snapshot](JobControl&) { return std::pair(snapshot, picturesOfStep(*snapshot)); });
        if (const auto& pictures = step_.value())
            show(pictures, pictures->second.whole, pictures, pictures->second.block);
    }

    void showResult() {
        constexpr int kWholeSide = 700;
        Key maps("maps");
        for (const StageStatus& status : workspace().everyStage())
            if (status.manifest && (status.name == "elevation" || status.name == "ortho"))
                maps.add(status.manifest->digest);
        Key marked = maps;
        for (const Edit* edit : savedEdits<MapBoundary>(workspace().project())) addEdit(marked, *edit);
        scene_.want(marked.name(),
                    [finished = session().workspace()](JobControl&) { return MapScene(finished); });
        const auto scene = scene_.valueFor(marked.name());
        if (!scene) return;
        canvas_->showScene(scene, look_ >= MapLook::Surface);

        const auto painter = [scene, look = look_](const RasterGrid& window) {
            return [scene, look, window](JobControl&) { return pictureOfMap(scene->maps, look, window); };
        };
        const RasterGrid all = scene->maps.models().layout.pixels();
        const std::string key = maps.add(int(look_)).name();
        whole_.want(key, painter(all.coarser(maxOf(1, maxOf(all.width, all.height) / kWholeSide))));
        const auto whole = whole_.valueFor(key);
        if (!whole) return;
        const auto detail = detail_.value() && detail_.value()->first == key ? detail_.value() : nullptr;
        show(whole, *whole, detail, detail ? detail->second : kNoPicture);
        const RasterGrid window = canvas_->visibleGrid();
        detail_.want(
            fmt::format("{} {} {} {} {} {}", key, window.corner.x, window.corner.y, window.cell, window.width,
                        window.height),
            [key, paint = painter(window)](JobControl& control) { return std::pair(key, paint(control)); });
    }

    static inline const MapPicture kNoPicture;

    bool isOrtho_;
    MapLook look_;
    MapCanvas* canvas_;
    QActionGroup* tools_;
    MapTool* tool_;
    Fetch<MapScene> scene_;
    Fetch<MapPicture> whole_;
    Fetch<std::pair<std::string, MapPicture>> detail_;  ///< With the key of the whole that it belongs to.
    Fetch<std::pair<std::shared_ptr<const Snapshot>, MapStepPictures>> step_;
    Memo shownWhole_, shownDetail_;
};

}  // namespace

AlgorithmView* makeMapView(Session& session, const std::string& stage) {
    return new MapView(session, stage);
}

}  // namespace maquette
