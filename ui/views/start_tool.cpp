#include "ui/views/start_tool.h"

#include <QComboBox>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "core/pipeline/edits/join.h"
#include "core/pipeline/edits/start.h"
#include "core/sfm/similarity_fit.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/icp_layers.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kSource = 0, kTarget = 1;
constexpr std::size_t kPairs = 3;

class StartTool final : public EditTool {
public:
    StartTool(Context context, std::shared_ptr<const AlignedScans> scans, StartMethod method)
        : EditTool(std::move(context)),
          scans_(std::move(scans)),
          method_(method),
          hint_(makeLabel("", "muted")) {
        const std::array<int, 2> chosen = firstChoice();
        for (const int side : {kSource, kTarget}) {
            boxes_[side] = new QComboBox;
            boxes_[side]->setAccessibleName(side == kSource ? "Scan to move" : "Scan to meet");
            boxes_[side]->setMaximumWidth(170);
            QPixmap swatch(10, 10);
            swatch.fill(scanColor(side));
            for (const AlignedScans::Scan& scan : scans_->scans)
                boxes_[side]->addItem(swatch, toQt(scan.name));
            boxes_[side]->setCurrentIndex(chosen[side]);
            connect(boxes_[side], &QComboBox::currentIndexChanged, this, [this] { restart(); });
        }
        alignButton_ = keyedButton("Align", {Qt::Key_Return, Qt::Key_Enter}, [this] { align(); });
        layColumn(this,
                  {layRow(nullptr, {boxes_[kSource], makeLabel("onto"), boxes_[kTarget],
                                    makeButton("Reset", [this] { restart(); }), alignButton_}),
                   hint_},
                  4);
        restart();
    }

    QList<QPointF> handles() const override {
        QList<QPointF> positions;
        for (const int side : {kSource, kTarget})
            for (const Vec3d point : picks_[side])
                positions << viewport().project((poses_[side] * point).as<float>()).value_or(kOutOfSight);
        return positions;
    }

    bool press(const QMouseEvent& event) override {
        const std::optional<Vec3f> point =
            method_ == StartMethod::Drag ? viewport().pick(event.position()) : std::nullopt;
        // Where the two lie on each other, either may be the one that is drawn.
        if (!point || distanceTo(kSource, *point) > distanceTo(kTarget, *point) + 2 * scans_->cell)
            return false;
        viewport().holdStill();
        grabDepth_ = (viewport().camera().cameraFromWorld * *point).z;
        turns_ = event.modifiers() != Qt::NoModifier;
        last_ = event.position();
        return true;
    }

    void drag(QPointF position) override {
        const QPointF from = std::exchange(last_, position);
        const Vec3d shift =
            (viewport().unproject(position, grabDepth_) - viewport().unproject(from, grabDepth_))
                .as<double>();
        if (turns_) {
            const Vec3d forward = viewport().camera().forward().as<double>();
            constexpr double kRadiansPerHeight = 4;
            const double angle = kRadiansPerHeight * QLineF(from, position).length() / viewport().height();
            poses_[kSource].rotation =
                rotationFromAxisAngle(normalized(cross(shift, forward)) * angle) * poses_[kSource].rotation;
        } else {
            poses_[kSource].translation += shift;
        }
        showScans();
    }

    void click(QPointF position) override {
        const std::optional<Vec3f> point = viewport().pick(position);
        if (method_ != StartMethod::Pairs || !point || isPaired_) return;
        const int side = distanceTo(kSource, *point) < distanceTo(kTarget, *point) ? kSource : kTarget;
        if (picks_[side].size() == kPairs) picks_[side].pop_back();
        picks_[side].push_back(inverse(poses_[side]) * point->as<double>());
        if (picks_[kSource].size() == kPairs && picks_[kTarget].size() == kPairs) pairUp();
        showScans();
    }

    void paint(QPainter& painter) override {
        const QList<QPointF> positions = handles();
        for (int i = 0; i < positions.size(); ++i) {
            const int rank = i < std::ssize(picks_[kSource]) ? i : i - int(picks_[kSource].size());
            paintHandle(painter, positions[i], theme::kAxisColors[rank]);
            painter.setPen(theme::kText);
            painter.drawText(positions[i] + QPointF(9, -7), QString::number(rank + 1));
        }
    }

private:
    [[nodiscard]] int indexOf(int side) const { return boxes_[side]->currentIndex(); }

    /// A scan that was left out, or else the selected one, and a placed one to meet.
    [[nodiscard]] std::array<int, 2> firstChoice() const {
        const int count = int(scans_->scans.size());
        const auto isPlaced = [&](int scan) { return scans_->scans[scan].isPlaced; };
        const Session& session = context_.session;
        int source = scans_->indexOf(*session.workspace(), session.selection().photo);
        for (int scan = 0; scan < count && isPlaced(source); ++scan)
            if (!isPlaced(scan) && !scans_->scans[scan].points.empty()) source = scan;
        int target = scans_->indexOf(*session.workspace(), session.selection().otherPhoto);
        for (int scan = 0; scan < count && (target == source || !isPlaced(target)); ++scan) target = scan;
        return {source, target};
    }

    [[nodiscard]] float distanceTo(int side, Vec3f point) const {
        const Vec3f own = (inverse(poses_[side]) * point.as<double>()).as<float>();
        float least = HUGE_VALF;
        for (const Vec3f other : scans_->scans[indexOf(side)].points)
            least = minOf(least, squaredNorm(other - own));
        return std::sqrt(least) * float(poses_[side].scale);
    }

    [[nodiscard]] double reachOf(int side, Vec3d direction) const {
        const Vec3f own = transposedTimes(poses_[side].rotation, direction).as<float>();
        std::vector<float> reaches{0};
        for (const Vec3f point : scans_->scans[indexOf(side)].points) reaches.push_back(dot(point, own));
        std::ranges::sort(reaches);
        return reaches[reaches.size() * 99 / 100] * poses_[side].scale;
    }

    /// For picking, and if it has no place yet, the source goes beside the target.
    void restart() {
        for (const int side : {kSource, kTarget}) {
            poses_[side] = scans_->scans[indexOf(side)].worldFromScan;
            picks_[side].clear();
        }
        isPaired_ = false;
        if (method_ == StartMethod::Pairs || !scans_->scans[indexOf(kSource)].isPlaced) {
            constexpr double kApart = 1.15;  // Leaves a gap between them.
            const Vec3d left = -viewport().camera().cameraFromWorld.rotation.rows[0].as<double>();
            poses_[kSource].translation =
                poses_[kTarget].translation +
                left * (kApart * (reachOf(kTarget, left) + reachOf(kSource, -left)));
        }
        viewport().clearLayers();
        showScans();
        viewport().fit();
    }

    void pairUp() {
        try {
            for (const std::vector<Vec3d>& points : picks_) requireTriangle(points, ScanStart::kKind);
            const Rigid3d rigid = fitRigid(picks_[kSource], picks_[kTarget]);
            poses_[kSource] =
                poses_[kTarget] * (scans_->areCaptures ? fitSimilarity(picks_[kSource], picks_[kTarget])
                                                       : Similarity{1, rigid.rotation, rigid.translation});
            isPaired_ = true;
        } catch (const Error& error) {
            context_.session.tell(error.info());
            restart();
        }
    }

    void showScans() {
        for (const int side : {kSource, kTarget}) {
            PointsLayer layer = scans_->scans[indexOf(side)].layer;
            layer.worldFromModel = toQt(poses_[side]);
            layer.paint.color = scanColor(side);
            viewport().setLayer(side == kSource ? "Source" : "Target", layer);
        }
        const bool differ = indexOf(kSource) != indexOf(kTarget);
        alignButton_->setEnabled(differ && (method_ == StartMethod::Drag || isPaired_));
        hint_->setText(!differ ? "Choose two that differ."
                       : method_ == StartMethod::Drag
                           ? "Drag the orange scan onto the blue one. Hold Shift to turn it."
                       : isPaired_ ? "If they lie roughly on each other, press Align."
                                   : "Click the same three spots on both, in the same order.");
        viewport().updateOverlay();
    }

    /// In the coordinates of the file, or of the capture.
    [[nodiscard]] std::function<Edit(const Workspace&)> editMaker() const {
        const AlignedScans::Scan &source = scans_->scans[indexOf(kSource)],
                                 &target = scans_->scans[indexOf(kTarget)];
        if (scans_->areCaptures) {
            std::array<std::vector<Vec3d>, 2> points = picks_;
            for (const int side : {kSource, kTarget})
                for (Vec3d& point : points[side]) point += scans_->scans[indexOf(side)].middle;
            return [points, from = source.name, to = target.name](const Workspace& workspace) {
                return joinEdit(workspace, from, to, points[kSource], points[kTarget]);
            };
        }
        const Similarity pose = Similarity{.translation = target.middle} * inverse(poses_[kTarget]) *
                                poses_[kSource] * Similarity{.translation = -source.middle};
        return [pose, from = source.name, to = target.name](const Workspace& workspace) {
            return startEdit(workspace.project(), from, to, {pose.rotation, pose.translation});
        };
    }

    void align() {
        Session& session = context_.session;
        session.edit([make = editMaker()](Project& project,
                                          const Workspace& workspace) { project.apply(make(workspace)); },
                     [&session, stage = context_.stage] {
                         if (!session.activeRun()) session.run({.targets = {stage}});
                     });
        context_.leave();
    }

    std::shared_ptr<const AlignedScans> scans_;
    StartMethod method_;
    QLabel* hint_;
    QWidget* alignButton_ = nullptr;
    std::array<QComboBox*, 2> boxes_{};
    std::array<Similarity, 2> poses_;          ///< World-from-scan.
    std::array<std::vector<Vec3d>, 2> picks_;  ///< In the scans' own frames.
    QPointF last_;
    float grabDepth_ = 1;
    bool turns_ = false, isPaired_ = false;
};

}  // namespace

EditTool* makeStartTool(EditTool::Context context, std::shared_ptr<const AlignedScans> scans,
                        StartMethod method) {
    return new StartTool(std::move(context), std::move(scans), method);
}

}  // namespace maquette
