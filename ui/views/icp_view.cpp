#include <QActionGroup>
#include <QHeaderView>
#include <QPainter>
#include <QTreeWidget>
#include <algorithm>

#include "core/pipeline/run.h"
#include "ui/model/explanations.h"
#include "ui/model/model_tools.h"
#include "ui/model/model_view.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/fetch.h"
#include "ui/views/icp_layers.h"
#include "ui/views/marks.h"
#include "ui/views/start_tool.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

/// One iteration of ICP, between scans or between a frame and the model.
class IcpView : public ModelView {
public:
    IcpView(Session& session, const std::string& stage) : ModelView(session, stage) {
        toolBar().addSeparator();
        colorings_ = &addChoice({"Clouds", "Residual", "Rejected"}, [this](int index) {
            coloring_ = PairColoring(index);
            redraw();
        });
        viewport().paintOverlay = [this, usual = viewport().paintOverlay](QPainter& painter) {
            usual(painter);
            paintTags(painter);
        };
    }

    std::vector<PlotSpec> plots() const override {
        return {{"error", "Error", PlotAxis::Log}, {"inliers", "Inliers"}};
    }

protected:
    /// Removes every layer. The step is empty for the result.
    void begin(const StepRecord& step, bool hasResiduals = false) {
        viewport().clearLayers();
        tags_.clear();
        colorings_->setEnabled(step.snapshot || hasResiduals);
        explain(explanationOf(stage(), step.phase));
        if (const int loose = int(step.value("unconstrained")); loose > 0)
            tags_.emplace_back(
                loose == 1
                    ? QString("One direction is unconstrained: the source can slide or turn")
                    : QString("%1 directions are unconstrained: the source can slide or turn").arg(loose),
                theme::kBad);
    }

    void showPairs(const StepRecord& step, const QMatrix4x4& worldFromSnapshot, const QString& targetName) {
        const auto array = [&](const char* name) { return arrayOf(step.snapshot, name); };
        if (!array("source")) return;
        PointsLayer target;
        target.positions = {array("target")};
        target.sizePx = 3.5f;
        target.paint.color = scanColor(1);
        PairsLayer source;
        source.positions = {array("source")};
        source.residuals = array("residuals");
        source.fates = array("fates");
        source.scans = array("scans");
        source.coloring = coloring_;
        source.paint.scale = {"Residual", unit_, 0, residualRange(step), Ramp::Error};
        LinesLayer lines = pairLines(array("source"), array("partners"));
        target.worldFromModel = source.worldFromModel = lines.worldFromModel = worldFromSnapshot;
        // The target would hide half of the source's colours.
        if (target.positions && coloring_ == PairColoring::Scans)
            viewport().setLayer("Target", target);
        else
            viewport().removeLayer("Target");  // That keeps its place before the other layers.
        viewport().setLayer("Source", source);
        viewport().setLayer("Pairs", lines);
        if (coloring_ == PairColoring::Fate)
            for (const auto& [name, color] : fateStyles()) tags_.emplace_back(name, color.lighter(125));
        if (coloring_ != PairColoring::Scans || !target.positions) return;
        tags_.emplace_back("Source: " + nameOf(step.photo), scanColor(0));
        tags_.emplace_back("Target: " + targetName, scanColor(1));
    }

    [[nodiscard]] QString nameOf(int input) const {
        if (input < 0 || input >= std::ssize(workspace().photos())) return {};
        const Photo& photo = workspace().photos()[input];
        return toQt(workspace().stage(stage()).capture == kNone ? workspace().captures()[photo.capture].name
                                                                : photo.name);
    }

    std::vector<std::pair<QString, QColor>> tags_;
    QString unit_;
    PairColoring coloring_ = PairColoring::Scans;

private:
    /// From the last iteration of the same alignment, so that the colours cool as it closes in.
    [[nodiscard]] float residualRange(const StepRecord& step) const {
        double error = step.value("error");
        for (int at = position(); at >= 0 && at < steps().count() && steps()[at].phase == step.phase; ++at)
            error = steps()[at].value("error", error);
        if (!(error > 0)) return 1;
        constexpr double kErrors = 3;  // Nearly all residuals lie within this many.
        const double decade = std::pow(10.0, std::floor(std::log10(kErrors * error)));
        return float(std::ceil(kErrors * error / decade) * decade);
    }

    void paintTags(QPainter& painter) const {
        QPointF corner(12, 36);
        for (const auto& [text, color] : tags_)
            corner.ry() = paintTag(painter, corner, text, color).bottom() + 3;
    }

    QActionGroup* colorings_ = nullptr;
};

/// The stage's last iteration, which takes a replay.
StepRecord lastIteration(const std::shared_ptr<const Workspace>& workspace, const std::string& stage,
                         JobControl& control) {
    constexpr int kLastSteps = 4;
    const auto steps = std::make_shared<Timeline>();
    const auto watch = [first = workspace->stage(stage).manifest->stepCount -
                                kLastSteps](const StepPlace& place) {
        return place.index >= first ? Watch::Snapshots : Watch::None;
    };
    runProject(*workspace, {.targets = {stage}, .replay = true, .timeline = steps, .watch = watch}, control);
    return steps->snapshotAt(stage, std::numeric_limits<int>::max());
}

class ScansView final : public IcpView {
public:
    ScansView(Session& session, const std::string& stage)
        : IcpView(session, stage),
          scans_(session, *this, "Loading the scans"),
          files_(session, *this, "Reading the scans"),
          last_(session, *this, "Computing the residuals"),
          pairs_(new QTreeWidget) {
        toolBar().addSeparator();
        // Dragging would leave a capture's scale open.
        if (workspace().stage(stage).capture != kNone)
            addTool("move", "Drag a scan", "Drag", Qt::Key_A, StartMethod::Drag);
        addTool("pin", "Pick three pairs", "Pick", Qt::Key_T, StartMethod::Pairs);
        pairs_->setAccessibleName("Overlaps");
        pairs_->setHeaderLabels({"Pair", "Overlap", "Residual"});
        pairs_->setRootIsDecorated(false);
        pairs_->setTextElideMode(Qt::ElideMiddle);
        pairs_->setMaximumWidth(300);
        pairs_->header()->setStretchLastSection(false);
        pairs_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        pairs_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        connect(pairs_, &QTreeWidget::currentItemChanged, this, [this] {
            const ScanOverlap* pair = chosenPair();
            setFocusPair(pair != nullptr
                             ? Vec2i{result_->scans[pair->second].photo, result_->scans[pair->first].photo}
                             : Vec2i{-1, -1});
            this->session().selectPhotos(focusPair().x, focusPair().y);
            redraw();
        });
        addSidePane(pairs_);
    }

    std::vector<PlotSpec> plots() const override {
        return {{"error", "Error", PlotAxis::Log}, {"inlier_share", "Inliers", PlotAxis::Share}};
    }

private:
    void addTool(const char* icon, const char* name, const char* label, Qt::Key key, StartMethod method) {
        toolActions_ << tools().add(
            icon, name, key,
            [this, method](EditTool::Context context) {
                tags_.clear();
                tool_ = makeStartTool(std::move(context), scans_.value(), method);
                connect(tool_, &QObject::destroyed, this, [this] { redraw(); });
                return tool_.data();
            },
            label);
    }

    void refresh() override {
        const StageStatus& status = workspace().stage(stage());
        const std::string version = status.manifest ? versionOf(status) : "";
        if (status.manifest)
            scans_.want(version, [loaded = session().workspace(), name = stage()](JobControl&) {
                return AlignedScans(*loaded, name);
            });
        if (isUpToDate(status) && position() < 0 && coloring_ != PairColoring::Scans)
            last_.want(version, [loaded = session().workspace(), name = stage()](JobControl& control) {
                return lastIteration(loaded, name, control);
            });
        const auto result = status.manifest ? scans_.valueFor(version) : nullptr;
        if (std::exchange(result_, result) != result) listPairs();
        residuals_ = status.manifest ? last_.valueFor(version) : nullptr;
        unaligned_ = result_ ? result_ : unalignedScans();
        if (memo_.changes({result_, residuals_, unaligned_},
                          {double(session().shownStep().snapshot ? 0 : position())}))
            redraw();
        ModelView::refresh();
        for (QAction* action : toolActions_)
            action->setVisible(scans_.value() && scans_.value()->scans.size() > 1);
    }

    /// While there is no result. Reading the files would hold up a run, so that gets what is there already.
    [[nodiscard]] std::shared_ptr<const AlignedScans> unalignedScans() {
        const StageStatus& status = workspace().stage(stage());
        if (status.capture == kNone) return nullptr;
        Key key("files");
        for (const int scan : ownPhotos()) key.add(scan).add(workspace().photos()[scan].hash);
        if (!status.manifest && !isAwaited())
            files_.want(key.name(), [loaded = session().workspace(), name = stage()](JobControl& control) {
                return AlignedScans(*loaded, name, control);
            });
        return files_.valueFor(key.name());
    }

    /// The first row stands for all scans.
    void listPairs() {
        const QSignalBlocker quiet(pairs_);
        pairs_->clear();
        setFocusPair({-1, -1});
        if (!result_) return;
        overlaps_ = scans_.value()->overlaps;
        std::ranges::stable_sort(overlaps_, std::greater(), &ScanOverlap::overlap);
        pairs_->setCurrentItem(
            new QTreeWidgetItem(pairs_, {scans_.value()->areCaptures ? "All captures" : "All scans"}));
        for (const ScanOverlap& pair : overlaps_) {
            const auto stem = [&](int scan) {
                return toQt(std::filesystem::path(scans_.value()->scans[scan].name).stem());
            };
            auto* row = new QTreeWidgetItem(pairs_, {stem(pair.first) + ", " + stem(pair.second),
                                                     QString("%1 %").arg(qRound(100 * pair.overlap)),
                                                     QString::number(pair.residual, 'g', 2)});
            for (const int column : {1, 2}) row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
    }

    [[nodiscard]] const ScanOverlap* chosenPair() const {
        const int row = pairs_->currentIndex().row();
        return row > 0 ? &overlaps_[row - 1] : nullptr;
    }

    void showResult() override {
        if (tool_ && tool_->isVisible()) return;
        if (!result_ || position() >= 0) return showUnaligned();
        const bool wantsResiduals = coloring_ != PairColoring::Scans;
        if (wantsResiduals && residuals_ && residuals_->snapshot) {
            showStep(*residuals_);
            return explain(explanationOf(stage(), ""));
        }
        begin({}, wantsResiduals || (isUpToDate(workspace().stage(stage())) && !result_->overlaps.empty()));
        if (wantsResiduals)
            tags_.emplace_back(residuals_ ? "There are no residuals" : "Computing the residuals…",
                               theme::kWarning);
        const std::vector<AlignedScans::Scan>& scans = result_->scans;
        const ScanOverlap* pair = chosenPair();
        for (int scan = 0; scan < std::ssize(scans); ++scan) {
            const bool isPlaced = scans[scan].isPlaced;
            if (!isPlaced && tags_.size() < 5)
                tags_.emplace_back(toQt(scans[scan].name) + " is left out", theme::kWarning);
            if (!isPlaced || (pair != nullptr && scan != pair->first && scan != pair->second)) continue;
            PointsLayer layer = scans[scan].layer;
            if (pair != nullptr) layer.paint.color = scanColor(scan == pair->second ? 0 : 1);
            showScan(scans[scan].name, layer);
        }
        if (pair != nullptr && pair->unconstrained > 0)
            tags_.emplace_back("Alone, this pair could slide or turn", theme::kBad);
    }

    /// Before the first iteration, each scan lies where its file has it. A capture has no place until then.
    void showUnaligned() {
        StepRecord step = cursorStep();
        step.snapshot.reset();
        begin(step);
        if (!unaligned_ || unaligned_->areCaptures) return;
        tags_.emplace_back("Not aligned yet", theme::kText);
        for (const AlignedScans::Scan& scan : unaligned_->scans) {
            if (!scan.layer.positions) continue;
            PointsLayer layer = scan.layer;
            layer.worldFromModel =
                toQt(Similarity{.translation = scan.middle - unaligned_->scans.front().middle});
            showScan(scan.name, layer);
        }
    }

    void showScan(const std::string& name, const PointsLayer& layer) {
        viewport().setLayer(toQt(name), layer);
        addKey(name, layer.paint.color);
    }

    /// Until the colours repeat.
    void addKey(const std::string& name, QColor color) {
        if (std::ranges::count(tags_, color, &std::pair<QString, QColor>::second) == 0)
            tags_.emplace_back(toQt(name), color);
    }

    /// A pair is in its target's frame.
    void showStep(const StepRecord& step) override {
        begin(step);
        QMatrix4x4 worldFromSnapshot;
        if (scans_.value()) {
            const AlignedScans& all = *scans_.value();
            const std::optional<int> frame =
                step.otherPhoto >= 0 ? all.indexOf(workspace(), step.otherPhoto) : all.jointFrame;
            if (frame) worldFromSnapshot = toQt(all.scans[*frame].worldFromScan);
        }
        showPairs(step, worldFromSnapshot, nameOf(step.otherPhoto));
        if (!unaligned_ || step.phase != "joint" || coloring_ != PairColoring::Scans) return;
        for (const AlignedScans::Scan& scan : unaligned_->scans)
            if (scan.isPlaced || !result_) addKey(scan.name, scan.layer.paint.color);
    }

    Fetch<AlignedScans> scans_, files_;
    Fetch<StepRecord> last_;
    std::shared_ptr<const AlignedScans> result_, unaligned_;  ///< Of the present recipe, or null.
    std::shared_ptr<const StepRecord> residuals_;
    Memo memo_;
    QTreeWidget* pairs_;
    std::vector<ScanOverlap> overlaps_;  ///< In the order of the rows.
    QList<QAction*> toolActions_;
    QPointer<EditTool> tool_;
};

class TrackView final : public IcpView {
public:
    TrackView(Session& session, const std::string& stage) : IcpView(session, stage) { unit_ = "m"; }

private:
    [[nodiscard]] std::shared_ptr<const DrawnGeometry> ownCloud() const {
        const Graph& graph = workspace().graph();
        const int maker =
            graph.makersOf(kCloud.name, workspace().stage(stage()).capture, int(graph.nodes.size())).at(0);
        return session().results().geometry(graph.nodes[maker].name);
    }

    void refresh() override {
        if (memo_.changes({ownCloud()})) redraw();
        ModelView::refresh();
    }

    void showResult() override {
        begin({});
        const auto cameras = session().results().cameras();
        if (!cameras) return;
        const auto cloud = ownCloud();
        showGeometry(cloud ? *cloud : cameras->points);
        constexpr std::size_t kCamerasShown = 12;  // All of them would hide the path.
        std::vector<Rigid3f> poses;
        std::vector<CameraGlyph> glyphs;
        for (const CameraGlyph& glyph : cameras->glyphs) {
            if (poses.size() % (cameras->glyphs.size() / kCamerasShown + 1) == 0 ||
                glyph.photo == session().selection().photo)
                glyphs.push_back(glyph);
            poses.push_back(inverse(glyph.cameraFromWorld));
        }
        showCameras(std::move(glyphs));
        viewport().setLayer("Trajectory", pathThrough(hostArray(std::move(poses))));
    }

    /// Snapshots are in the first camera's frame. Until the result stands it upright, that camera is taken as
    /// level.
    void showStep(const StepRecord& step) override {
        begin(step);
        const auto array = [&](const char* name) { return arrayOf(step.snapshot, name); };
        CameraGlyph camera{.cameraFromWorld = {{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}},
                           .lens = {.fx = 525, .fy = 525, .width = 640, .height = 480}};
        if (const auto cameras = session().results().cameras(); cameras && !cameras->glyphs.empty())
            camera = cameras->glyphs.front();
        const Rigid3f worldFromSnapshot = inverse(camera.cameraFromWorld);

        if (step.value("tracked", 1) == 0)
            tags_.emplace_back(nameOf(step.photo) + " is left out", theme::kBad);
        PointsLayer model;
        model.positions = {array("model")};
        model.paint.colors = {array("model_colors")};
        model.sizePx = 3;
        LinesLayer path = pathThrough(array("trajectory"));
        model.worldFromModel = path.worldFromModel = toQt(worldFromSnapshot);
        if (model.positions && !array("source")) viewport().setLayer(kPoints, model);
        showPairs(step, toQt(worldFromSnapshot), "the model so far");
        viewport().setLayer("Trajectory", path);
        const auto poses = session().transfer().read<Rigid3f>(array(array("pose") ? "pose" : "trajectory"));
        if (!poses.empty())
            showCameras(
                {{step.photo, inverse(worldFromSnapshot * poses.back()), camera.lens, theme::kWarning}});
    }

    Memo memo_;
};

}  // namespace

AlgorithmView* makeIcpView(Session& session, const std::string& stage) {
    if (viewKindOf(stage).stage == "track") return new TrackView(session, stage);
    return new ScansView(session, stage);
}

}  // namespace maquette
