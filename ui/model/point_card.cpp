#include "ui/model/point_card.h"

#include <QListWidget>
#include <QPainter>
#include <QScrollBar>

#include "core/base/text.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/stages/depth_stage.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kPatchSize = 40, kRowHeight = 46, kRowsShown = 6;
constexpr int kHasPatch = Qt::UserRole;

QPixmap patchOf(const LoadedPhoto& photo, Vec2f pixel) {
    QPixmap patch(2 * kPatchSize, 2 * kPatchSize);
    patch.fill(theme::kCanvas);
    QPainter painter(&patch);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.translate(kPatchSize, kPatchSize);
    if (photo.pixels) {
        const double zoom = 30.0 * kPatchSize / std::max(photo.info.width, photo.info.height);
        painter.save();
        painter.setTransform(photo.upright().scale(zoom, zoom).translate(-pixel.x, -pixel.y), true);
        painter.drawImage(photo.extent(), photo.image());
        painter.restore();
    }
    painter.setPen(QPen(theme::kWarning, 2));
    painter.drawEllipse(QPointF(), 7, 7);
    return patch;
}

/// On the map if there is one, and else as exports have it.
QString placeText(const Workspace& workspace, const SolvedCameras& cameras, Vec3f position) {
    Vec3d at = cameras.display.toDisplay(position).as<double>();
    QString system = cameras.display.isInMetres ? "in metres" : "without a scale";
    if (cameras.capture != kNone) {
        system = "in the capture's own frame";
    } else if (const auto reference = georeferenceOf(workspace)) {
        try {
            const MapFrame map = mapFrameOf(workspace);
            at = map.mapFromWorld(at);
            system = "in " + toQt(map.system().withUnits());
        } catch (const Error&) {
            // The report and the exports say what is wrong with the system.
            at += reference->origin;
            system = "in " + toQt(reference->crs.name);
        }
    } else {
        at += exportOrigin(workspace.project(), scanOriginOf(workspace.results()));
    }
    return QString::asprintf("At %.3f, %.3f, %.3f\n", at.x, at.y, at.z) + system;
}

}  // namespace

PointCard::PointCard(Session& session, Viewport& viewport)
    : session_(session),
      viewport_(viewport),
      title_(makeLabel("")),
      detail_(makeWrappedLabel("")),
      list_(new QListWidget) {
    makeCard(*this);
    detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFixedWidth(230);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    list_->setIconSize({kPatchSize, kPatchSize});
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setAccessibleName("Photos that saw the point");
    QWidget* head =
        layRow(nullptr, {title_, nullptr, makeIconButton("close", "Close", [this] { dismiss(); })});
    layColumn(this, {head, detail_, list_}, 3, {10, 4, 6, 8});
    connect(&session, &Session::loaded, this, &PointCard::addPatches);
    connect(list_->verticalScrollBar(), &QScrollBar::valueChanged, this, &PointCard::addPatches);
    connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0) session_.selectPhotos(point_.sightings[row].photo);
    });
    connect(list_, &QListWidget::activated, this, [this](const QModelIndex& index) {
        emit session_.lookThroughRequested(point_.sightings[index.row()].photo);
    });
}

void PointCard::inspect(Vec3f position, bool isDense) {
    dismiss();
    cameras_ = session_.results().cameras();
    if (!cameras_) return;
    // The depth maps may be newer than the cameras on show.
    const auto current = session_.workspace();
    const auto workspace = posesStage(*current, cameras_->capture).manifest ? current : cameras_->workspace;
    const bool hasDepth = std::ranges::any_of(workspace->results().captures(), [](const Reader& capture) {
        return capture.kind().isMeasured || !capture.rosterOf(kDepthMaps).empty();
    });
    isDense = cameras_->model->points.empty() || (isDense && hasDepth);
    session_.submit({.title = "Look up a point", .urgent = true, .replaceKey = "point"}, this,
                    [=, this, cameras = cameras_](JobControl& control) -> Reply {
                        const SeenPoint point = cameras->glyphs.empty() ? SeenPoint{position}
                                                : isDense
                                                    ? sightingsOf(*workspace, cameras->capture, position,
                                                                  [&] { control.checkpoint(); })
                                                    : nearestTiePoint(*cameras->model, position);
                        return [=, this, place = placeText(*cameras->workspace, *cameras, point.position)] {
                            present(point, isDense, place);
                        };
                    });
}

void PointCard::dismiss() {
    cameras_.reset();
    hide();
    viewport_.updateOverlay();
}

void PointCard::present(SeenPoint point, bool isDense, const QString& place) {
    if (!cameras_) return;
    const QSignalBlocker quiet(list_);
    list_->clear();
    point_ = std::move(point);
    const std::string noun =
        anyHas(cameras_->workspace->captures(), &CaptureKind::hasPhotos) ? "photo" : "key frame";
    const bool hasPhotos = !cameras_->glyphs.empty();
    title_->setText(hasPhotos ? "Seen by " + toQt(counted(point_.sightings.size(), noun)) : "Point");
    detail_->setText(hasPhotos && point_.sightings.empty()
                         ? "No " + toQt(noun) + " measured this spot;\nthe surface is interpolated here.\n" +
                               place
                         : place);
    QPixmap blank(kPatchSize, kPatchSize);
    blank.fill(theme::kRaised);
    for (const SeenPoint::Sighting& sighting : point_.sightings) {
        const QString error =
            QString::asprintf(isDense ? "Depth off by %.2f px" : "Error %.2f px", sighting.errorPx);
        const QString name = toQt(cameras_->workspace->photos()[sighting.photo].name);
        (new QListWidgetItem(blank, name + '\n' + error, list_))->setSizeHint({0, kRowHeight});
    }
    constexpr int kRoomForTheRest = 110;
    const int fitting = clampTo((viewport_.height() - kRoomForTheRest) / kRowHeight, 1, kRowsShown);
    list_->setFixedHeight(kRowHeight * std::min(list_->count(), fitting));
    show();
    addPatches();
    viewport_.updateOverlay();
}

void PointCard::addPatches() {
    if (!cameras_ || isHidden()) return;
    const int first = list_->verticalScrollBar()->value();
    for (int row = first; row < std::min(first + kRowsShown, list_->count()); ++row) {
        QListWidgetItem& item = *list_->item(row);
        if (item.data(kHasPatch).toBool()) continue;
        const SeenPoint::Sighting& sighting = point_.sightings[row];
        const Workspace& workspace = *cameras_->workspace;
        if (const auto photo =
                session_.photos().photo(pictureOf(workspace, workspace.photos()[sighting.photo].name))) {
            // A frame's colour image may be larger than its depth image.
            const float enlargement =
                float(photo->info.width) / float(cameras_->model->lensOf(sighting.photo).width);
            item.setIcon(patchOf(*photo, sighting.pixel * enlargement));
            item.setData(kHasPatch, true);
        }
    }
}

void PointCard::paintRays(QPainter& painter) const {
    const std::optional<QPointF> at = viewport_.project(point_.position);
    if (!cameras_ || isHidden() || !at) return;
    const Rigid3f& view = viewport_.camera().cameraFromWorld;
    painter.setPen(theme::withAlpha(theme::kWarning, 0.5f));
    for (const SeenPoint::Sighting& sighting : point_.sightings) {
        // A camera behind the viewer has no place on the screen, so its ray stops short.
        const Vec3f ray =
            cameras_->model->photos[sighting.photo].cameraFromWorld.centre().as<float>() - point_.position;
        constexpr float kLongest = 0.9f;  // Of the way to the viewer.
        const float depth = (view * point_.position).z, approach = -(view.rotation * ray).z;
        const float share = approach > kLongest * depth ? kLongest * depth / approach : 1;
        if (const auto end = viewport_.project(point_.position + ray * share)) painter.drawLine(*at, *end);
    }
    paintHandle(painter, *at, theme::kWarning);
}

}  // namespace maquette
