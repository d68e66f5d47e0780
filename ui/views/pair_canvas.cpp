#include "ui/views/pair_canvas.h"

#include <QPainter>

#include "core/matching/fate.h"
#include "ui/render/transfer.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/marks.h"

namespace maquette {
namespace {

constexpr double kWorldHeight = 1000, kWorldGap = 16, kReachPx = 14;
constexpr double kPatchPx = 88, kPatchScales = 16;

constexpr unsigned bitOf(MatchFate fate) {
    return 1U << unsigned(fate);
}

unsigned fatesGivenBy(const std::string& phase) {
    if (phase == "distance_test") return bitOf(MatchFate::Ambiguous);
    if (phase == "cross_check") return bitOf(MatchFate::NotMutual);
    return phase == "verify" ? bitOf(MatchFate::Still) | bitOf(MatchFate::Outlier) : 0;
}

QString verdictOn(MatchFate fate) {
    switch (fate) {
    case MatchFate::Kept: return "Kept";
    case MatchFate::Ambiguous: return "Too like the second best";
    case MatchFate::NotMutual: return "Not chosen in return";
    case MatchFate::Still: return "Did not move";
    default: return "Off the epipolar line";
    }
}

}  // namespace

PairCanvas::PairCanvas(Transfer& transfer) : ImageCanvas(transfer) {
    setAccessibleName("Pair");
    onHover = [this](QPointF position) { hover(position); };
    paintOverlay = [this](QPainter& painter) { paintOver(painter); };
}

void PairCanvas::clear() {
    sides_ = {};
    trace_.reset();
    snapshot_.reset();
    hovered_ = -1;
    clearLayers();
}

void PairCanvas::showPair(const std::array<Side, 2>& sides, std::shared_ptr<const PairTrace> trace,
                          int step) {
    sides_ = sides;
    step_ = step;
    trace_ = trace && !trace->steps.records.empty() ? std::move(trace) : nullptr;
    details_.reset();
    snapshot_.reset();
    shownFates_ = keptCount_ = droppedCount_ = 0;
    hovered_ = -1;
    arrange();
    unsigned dropped = 0;
    if (trace_) {
        const std::vector<StepRecord>& records = trace_->steps.records;
        const StepRecord& record = step < 0 ? records.back() : records[step];
        snapshot_ = record.snapshot;
        keptCount_ = int(record.value("matches"));
        if (step > 0) dropped = fatesGivenBy(record.phase);
        if (dropped != 0) droppedCount_ = int(records[step - 1].value("matches")) - keptCount_;
    }
    setMatches("Dropped", dropped, droppedCount_, theme::kBad);
    setMatches("Kept", bitOf(MatchFate::Kept), keptCount_, keptColor());
    if (mouse_) hover(*mouse_);
}

QColor PairCanvas::keptColor() const {
    return step_ == 0 ? theme::kAccent : theme::kGood.lighter(115);
}

QString PairCanvas::verdict() const {
    const auto fate = MatchFate(details_->fates[hovered_]);
    const bool isFinal = step_ < 0 || step_ + 1 == int(trace_->steps.records.size());
    return fate != MatchFate::Kept || isFinal ? verdictOn(fate)
           : step_ == 0                       ? "Not tested yet"
                                              : "Kept so far";
}

/// Upright, and of one height.
void PairCanvas::arrange() {
    double left = 0;
    for (int side = 0; side < 2; ++side) {
        const LoadedPhoto& photo = *sides_[side].photo;
        const QRectF shown = photo.upright().mapRect(photo.extent());
        const QRectF place(left, 0, kWorldHeight * shown.width() / shown.height(), kWorldHeight);
        worldFromPhoto_[side] = uprightIn(photo, place);
        left = place.right() + kWorldGap;
        ImageLayer layer = backdropOf(photo);
        layer.worldFromModel = QMatrix4x4(worldFromPhoto_[side]);
        setLayer(side == 0 ? "First" : "Second", layer);
    }
    setWorld({0, 0, left - kWorldGap, kWorldHeight});
}

void PairCanvas::setMatches(const QString& name, unsigned fates, int count, QColor color) {
    MatchesLayer layer;
    layer.positions = arrayOf(snapshot_, "positions");
    layer.fates = arrayOf(snapshot_, "fates");
    layer.worldFromModel = QMatrix4x4(worldFromPhoto_[0]);
    layer.worldFromSecond = QMatrix4x4(worldFromPhoto_[1]);
    layer.chosenFates = fates;
    layer.chosenCount = count;
    layer.imageSize = sides_[0].photo->extent().size();
    layer.color = color;
    setLayer(name, layer);
    shownFates_ |= fates;
}

QPointF PairCanvas::placeOf(int side, Vec2f pixel) const {
    return toWidget(worldFromPhoto_[side].map(QPointF(pixel.x, pixel.y)));
}

const Keypoint& PairCanvas::keypointOf(int side, int match) const {
    return trace_->features[side]->keypoints[side == 0 ? match : details_->neighbours[match]];
}

void PairCanvas::hover(QPointF position) {
    mouse_ = position;
    hovered_ = -1;
    updateOverlay();
    if (!trace_) return;
    if (!details_)
        details_ = {transfer().read<int>(arrayOf(snapshot_, "neighbours")),
                    transfer().read<Vec2f>(arrayOf(snapshot_, "distances")),
                    transfer().read<std::uint8_t>(arrayOf(snapshot_, "fates")),
                    transfer().read<Mat3f>(arrayOf(trace_->steps.records.back().snapshot, "fundamental"))};
    double least = kReachPx;
    for (int side = 0; side < 2; ++side) {
        const QTransform widgetFromPhoto = worldFromPhoto_[side] * widgetFromWorld();
        for (int match = 0; match < int(details_->fates.size()); ++match) {
            if ((shownFates_ & bitOf(MatchFate(details_->fates[match]))) == 0 ||
                details_->neighbours[match] < 0)
                continue;
            const Vec2f pixel = keypointOf(side, match).position;
            const double distance = QLineF(widgetFromPhoto.map(QPointF(pixel.x, pixel.y)), position).length();
            if (distance < least) hovered_ = match;
            least = std::min(least, distance);
        }
    }
}

void PairCanvas::leaveEvent(QEvent*) {
    mouse_.reset();
    hovered_ = -1;
    updateOverlay();
}

void PairCanvas::paintOver(QPainter& painter) const {
    if (!sides_[0].photo) return;
    for (int side = 0; side < 2; ++side) {
        const QTransform widgetFromPhoto = worldFromPhoto_[side] * widgetFromWorld();
        const QRectF place = widgetFromPhoto.mapRect(sides_[side].photo->extent()) & QRectF(rect());
        if (place.width() > 100) paintTag(painter, place.topLeft() + QPointF(6, 6), sides_[side].name);
        if (side == 0 && trace_ && place.width() > 100) {
            const QRectF tag = paintTag(painter, place.bottomLeft() + QPointF(6, -28),
                                        countText(keptCount_) + (step_ == 0        ? " untested"
                                                                 : keptCount_ == 1 ? " match"
                                                                                   : " matches"),
                                        keptColor());
            if (droppedCount_ > 0)
                paintTag(painter, tag.topRight() + QPointF(4, 0), countText(droppedCount_) + " dropped",
                         theme::kBad);
        }
        if (hovered_ >= 0) {
            paintEpipolarLine(painter, side, keypointOf(side, hovered_).position);
        } else if (mouse_ && details_ && place.contains(*mouse_)) {
            const QPointF pixel = widgetFromPhoto.inverted().map(*mouse_);
            paintEpipolarLine(painter, side, {float(pixel.x()), float(pixel.y())});
        }
    }
    if (hovered_ >= 0) paintPatches(painter);
}

/// Where in the other photo a pixel of this side can lie.
void PairCanvas::paintEpipolarLine(QPainter& painter, int side, Vec2f pixel) const {
    if (details_->fundamental.empty()) return;
    const Mat3d fundamental = details_->fundamental[0].as<double>();
    const Vec3d line = (side == 0 ? fundamental : transposed(fundamental)) * homogeneous(pixel.as<double>());
    const double length = std::hypot(line.x, line.y);
    if (!(length > 0)) return;
    const QRectF extent = sides_[1 - side].photo->extent();
    const QPointF normal(line.x / length, line.y / length), along(-normal.y(), normal.x());
    const QPointF foot =
        extent.center() - normal * (QPointF::dotProduct(normal, extent.center()) + line.z / length);
    const double reach = extent.width() + extent.height();
    const QTransform widgetFromPhoto = worldFromPhoto_[1 - side] * widgetFromWorld();
    painter.save();
    painter.setClipRect(widgetFromPhoto.mapRect(extent));
    painter.setPen(QPen(theme::kWarning, 1.5));
    painter.drawLine(widgetFromPhoto.map(QLineF(foot - along * reach, foot + along * reach)));
    painter.restore();
}

/// Each patch is turned and scaled by its keypoint, as the descriptor saw it, so a true match shows twins.
void PairCanvas::paintPatches(QPainter& painter) const {
    const QLineF link(placeOf(0, keypointOf(0, hovered_).position),
                      placeOf(1, keypointOf(1, hovered_).position));
    painter.setPen(QPen(Qt::white, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawLine(link);
    for (const QPointF& end : {link.p1(), link.p2()}) painter.drawEllipse(end, 7, 7);

    QRectF card(0, 0, 2 * kPatchPx + 22, kPatchPx + 52);
    card.moveCenter(QRectF(rect()).center());
    link.center().y() > height() / 2.0 ? card.moveTop(8) : card.moveBottom(height() - 8);
    painter.setPen(theme::kLine);
    painter.setBrush(theme::kPanel);
    painter.drawRoundedRect(card, 7, 7);
    for (int side = 0; side < 2; ++side) {
        const QRectF patch(card.x() + 8 + side * (kPatchPx + 6), card.y() + 8, kPatchPx, kPatchPx);
        const Keypoint& keypoint = keypointOf(side, hovered_);
        const double zoom = kPatchPx / maxOf(kPatchScales * keypoint.scale, 24.0);
        painter.save();
        painter.setClipRect(patch);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.translate(patch.center());
        painter.scale(zoom, zoom);
        painter.rotate(-qRadiansToDegrees(keypoint.angle));
        painter.translate(-keypoint.position.x, -keypoint.position.y);
        painter.drawImage(sides_[side].photo->extent(), sides_[side].photo->image());
        painter.restore();
    }
    const auto fate = MatchFate(details_->fates[hovered_]);
    const Vec2f bits = details_->distances[hovered_];
    const QRectF line(card.x(), card.y() + kPatchPx + 12, card.width(), 17);
    painter.setPen(fate == MatchFate::Kept ? keptColor() : theme::kBad);
    painter.drawText(line, Qt::AlignCenter, verdict());
    painter.setPen(theme::kMuted);
    painter.drawText(
        line.translated(0, 17), Qt::AlignCenter,
        QString("%1 bits apart").arg(bits.x) + (bits.y < 0 ? "" : QString(", next %1").arg(bits.y)));
}

}  // namespace maquette
