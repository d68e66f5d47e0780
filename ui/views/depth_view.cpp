#include <QActionGroup>
#include <QPainter>

#include "core/pipeline/stages/depth_stage.h"
#include "core/stereo/filter.h"
#include "ui/model/explanations.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/fetch.h"
#include "ui/views/marks.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

enum Tile { kDepth, kNormals, kCost, kPhoto, kTileCount };
const QStringList kTileNames{"Depth", "Normals", "Cost", "Photo"};
constexpr double kGap = 0.012;  ///< Between tiles, in heights of the large one.

/// Without the few at either end, and a little wider.
std::pair<float, float> usualRange(std::vector<float> depths) {
    constexpr std::size_t kOneIn = 50;
    constexpr float kLower = 0.97f, kHigher = 1.03f;
    std::erase_if(depths, [](float depth) { return !(depth > 0); });
    if (depths.empty()) return {0, 1};
    std::sort(depths.begin(), depths.end());
    const std::size_t few = depths.size() / kOneIn;
    return {kLower * depths[few], kHigher * depths[depths.size() - 1 - few]};
}

std::vector<float> tiePointDepths(const SparseModel& model, int photo) {
    std::vector<float> depths;
    for (const TiePoint& point : model.points)
        for (const Observation& seen : point.track)
            if (seen.photo == photo)
                depths.push_back(float((model.photos[photo].cameraFromWorld * point.position).z));
    return depths;
}

/// One photo's depths, normals and costs with the photo itself: one of them large, and the others beside it.
class DepthMapView final : public AlgorithmView {
public:
    DepthMapView(Session& session, const std::string& stage)
        : AlgorithmView(session, stage),
          canvas_(new ImageCanvas(session.transfer())),
          stored_(session, *this, "Load a depth map") {
        setContent(canvas_);
        setFocusProxy(canvas_);
        offerFocus(Focus::PhotoSteps, "This photo");
        canvas_->setAccessibleName("Depth maps");
        addFitAction(*canvas_);
        toolBar().addSeparator();
        QActionGroup& choice = addChoice(kTileNames, [this](int index) { large_ = index; });
        canvas_->paintOverlay = [this](QPainter& painter) { paintOverlay(painter); };
        canvas_->onClick = [this, &choice](QPointF position) {
            if (const int tile = tileAt(position); tile >= 0) choice.actions()[tile]->trigger();
        };
        canvas_->onHover = [this](QPointF position) {
            const int tile = tileAt(position);
            probe_.reset();
            if (tile >= 0) probe_ = worldFromTile_[tile].inverted().map(canvas_->toWorld(position));
            canvas_->updateOverlay();
        };
    }

    std::vector<PlotSpec> plots() const override {
        return {{"cost", "Mean cost"},
                {"coverage", "Coverage", PlotAxis::Share},
                {"scale", "Scale", PlotAxis::Share}};
    }

private:
    void refresh() override {
        const StepRecord step = stepWithPhoto();
        const int index = step.snapshot ? step.photo : session().selection().photo;
        explain(explanationOf(stage(), step.phase));
        canvas_->setPlaceholder(absence());
        if (index >= int(workspace().photos().size())) return clear();
        const Photo& photo = workspace().photos()[index];
        const std::shared_ptr<const LoadedPhoto> loaded = session().photos().photo(photo);
        const std::optional<std::shared_ptr<const Snapshot>> maps =
            step.snapshot ? step.snapshot : result(index);
        if (!loaded || !maps) return;
        if (!*maps && workspace().stage(stage()).manifest)
            canvas_->setPlaceholder(
                toQt(photo.name) +
                " has no depth map: it is not placed, or no other photo sees enough of it.");
        if (!*maps || loaded->extent().isEmpty()) return clear();
        const auto cameras = session().results().cameras();
        if (!memo_.changes({loaded, *maps, cameras}, {double(large_)})) return;
        name_ = toQt(photo.name);
        display_ = cameras ? cameras->display : DisplayFrame();
        isFiltered_ = step.phase != "patch_match";
        maps_ = {arrayOf(*maps, "depth"), arrayOf(*maps, "normals"), arrayOf(*maps, "cost")};
        if (rangeMemo_.changes({cameras}, {double(index)})) {
            std::vector<float> depths =
                cameras ? tiePointDepths(*cameras->model, index) : std::vector<float>();
            range_ = usualRange(depths.empty()
                                    ? session().transfer().read<float>(maps_[kDepth], Transfer::kSampleSize)
                                    : std::move(depths));
        }
        draw(*loaded);
    }

    /// Nothing while it loads, and null if there is none.
    std::optional<std::shared_ptr<const Snapshot>> result(int photo) {
        const std::shared_ptr<const Manifest>& manifest = workspace().stage(stage()).manifest;
        if (!manifest) return nullptr;
        const std::string key = versionOf(workspace().stage(stage())) + std::to_string(photo);
        stored_.want(key, [current = session().workspace(), photo](JobControl&) {
            const auto maps = depthMapsOf(current->resultsAt("depth"), photo);
            return maps.empty() ? nullptr : snapshotOf(current->store().backend(), *maps.front());
        });
        const auto stored = stored_.valueFor(key);
        return stored ? std::optional(*stored) : std::nullopt;
    }

    void clear() {
        canvas_->clearLayers();
        memo_ = {};
        maps_ = {};
    }

    [[nodiscard]] ColorScale scaleOf(int tile) const {
        if (tile == kDepth) return {.low = range_.first, .high = range_.second, .ramp = Ramp::Depth};
        return {.low = 0, .high = isFiltered_ ? 2.0f : 1.0f, .ramp = Ramp::Error};
    }

    /// A tile's own frame is the unit square, over the photo as the sensor stored it.
    void draw(const LoadedPhoto& photo) {
        QTransform upright = QTransform::fromScale(photo.info.width, photo.info.height) * photo.upright();
        const QRectF shown = upright.mapRect(QRectF(0, 0, 1, 1));
        upright *= QTransform::fromTranslate(-shown.x(), -shown.y());
        const double gap = kGap * shown.height(), small = (1 - 2 * kGap) / 3;
        for (int tile = 0, row = 0; tile < kTileCount; ++tile) {
            worldFromTile_[tile] = upright;
            if (tile != large_)
                worldFromTile_[tile] *= QTransform(small, 0, 0, small, shown.width() + gap,
                                                   row++ * (small * shown.height() + gap));
            ImageLayer layer = layerOf(photo);
            layer.opacity = tile == kPhoto ? 1 : 0.12f;
            layer.area = {0, 0, 1, 1};
            layer.worldFromModel = QMatrix4x4(worldFromTile_[tile]);
            canvas_->setLayer("Under " + kTileNames[tile], layer);
            if (tile == kPhoto) continue;
            layer.pixels = maps_[tile];
            layer.content = tile == kNormals ? ImageContent::Normals : ImageContent::Values;
            layer.scale = scaleOf(tile);
            layer.hidesZero = tile == kDepth || isFiltered_;
            layer.opacity = 1;
            canvas_->setLayer(kTileNames[tile], layer);
        }
        canvas_->setWorld({0, 0, shown.width() * (1 + small) + gap, shown.height()});
    }

    [[nodiscard]] QRectF placeOf(int tile) const {
        return (worldFromTile_[tile] * canvas_->widgetFromWorld()).mapRect(QRectF(0, 0, 1, 1));
    }

    [[nodiscard]] int tileAt(QPointF position) const {
        for (int tile = 0; tile < kTileCount && maps_[kDepth]; ++tile)
            if (placeOf(tile).contains(position)) return tile;
        return -1;
    }

    [[nodiscard]] QString titleOf(int tile) const {
        const DrawArray& depth = *maps_[kDepth];
        if (tile == kDepth) return QString("Depth  ·  %1 × %2").arg(depth.width).arg(depth.height);
        return tile == kPhoto ? name_ : tile == kCost && isFiltered_ ? "Uncertainty" : kTileNames[tile];
    }

    [[nodiscard]] QString valueText(int tile, float value) const {
        if (tile == kDepth) return display_.lengthText(value);
        return QString::number(value, 'g', 2) + (isFiltered_ ? " px" : "");
    }

    /// What a map holds under the mouse.
    [[nodiscard]] QString reading(int tile) const {
        DrawArray one = *maps_[tile];
        const int x = clampTo(int(probe_->x() * one.width), 0, one.width - 1);
        const int y = clampTo(int(probe_->y() * one.height), 0, one.height - 1);
        one.data = one.bytes().data + (std::size_t(y) * one.width + x) * one.elementBytes;
        one.width = one.height = 1;
        float values[3] = {};
        session().transfer().read(one, values, 1);
        if (tile != kNormals) return values[0] > 0 ? valueText(tile, values[0]) : "none";
        const double tilt = std::acos(std::clamp(-values[2], -1.0f, 1.0f));
        return values[2] == 0 ? "none" : QString("%1° off the axis").arg(qRound(qRadiansToDegrees(tilt)));
    }

    void paintOverlay(QPainter& painter) const {
        if (!maps_[kDepth]) return;
        for (int tile = 0; tile < kTileCount; ++tile) {
            const QRectF place = placeOf(tile), visible = place & QRectF(canvas_->rect());
            if (visible.width() < 90 || visible.height() < 60) continue;
            const bool isProbed = probe_ && tile != kPhoto;
            paintTag(painter, visible.topLeft() + QPointF(6, 6),
                     titleOf(tile) + (isProbed ? ":  " + reading(tile) : ""));
            if (tile != kPhoto) paintKey(painter, tile, visible);
            if (!isProbed) continue;
            painter.setPen(QPen(Qt::white, 1.5));
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse((worldFromTile_[tile] * canvas_->widgetFromWorld()).map(*probe_), 4, 4);
        }
    }

    /// A legend of one line, since the small tiles have no room for more.
    void paintKey(QPainter& painter, int tile, const QRectF& place) const {
        painter.save();
        setFontSize(painter, 10);
        const QPointF corner = place.bottomLeft() + QPointF(6, -28);
        if (tile == kNormals) {
            paintTag(painter, corner, "Red right, green up, blue at you", theme::kMuted);
        } else {
            const ColorScale scale = scaleOf(tile);
            const QString low = valueText(tile, scale.low), room(tile == large_ ? 36 : 18, ' ');
            const QRectF plate =
                paintTag(painter, corner, low + room + valueText(tile, scale.high), theme::kMuted);
            const QRectF bar(plate.x() + painter.fontMetrics().horizontalAdvance(low) + 13, plate.y() + 8,
                             painter.fontMetrics().horizontalAdvance(room) - 10, 6);
            painter.fillRect(bar, scale.gradient(bar.topLeft(), bar.topRight()));
        }
        painter.restore();
    }

    ImageCanvas* canvas_;
    Fetch<std::shared_ptr<const Snapshot>> stored_;
    Memo memo_, rangeMemo_;
    std::array<ArrayRef, 3> maps_;
    std::array<QTransform, kTileCount> worldFromTile_;
    std::pair<float, float> range_;
    std::optional<QPointF> probe_;  ///< In a tile's own frame.
    DisplayFrame display_;
    QString name_;
    int large_ = kDepth;
    bool isFiltered_ = true;
};

}  // namespace

AlgorithmView* makeDepthView(Session& session, const std::string& stage) {
    return new DepthMapView(session, stage);
}

}  // namespace maquette
