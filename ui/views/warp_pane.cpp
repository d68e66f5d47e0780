#include "ui/views/warp_pane.h"

#include <fmt/core.h>

#include <QComboBox>

#include "core/pipeline/stages/refine_stage.h"
#include "ui/text.h"
#include "ui/views/marks.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

const QStringList kTileNames{"Photo", "Warped neighbour", "ZNCC"};
constexpr double kGap = 0.02;  ///< Between tiles, in heights of one.

template <class T>
Span<const T> spanOf(const Snapshot& snapshot, const char* name) {
    const SnapshotArray& array = *snapshot.find(name);
    return {reinterpret_cast<const T*>(array.bytes.span().data), std::size_t(array.count())};
}

QComboBox* makeList(const QString& name) {
    auto* list = new QComboBox;
    list->setAccessibleName(name);
    list->setToolTip(name);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return list;
}

}  // namespace

WarpPane::WarpPane(Session& session)
    : session_(session),
      photoList_(makeList("Photo")),
      neighbourList_(makeList("Neighbour")),
      canvas_(new ImageCanvas(session.transfer())),
      photos_(session, *this, "Load a pair of photos"),
      warp_(session, *this, "Warp a photo") {
    canvas_->setAccessibleName("Warped pair");
    canvas_->paintOverlay = [this](QPainter& painter) { paintOverlay(painter); };
    canvas_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    layColumn(this, {layRow(nullptr, {photoList_, neighbourList_}, 6, {8, 6, 8, 6}), canvas_}, 0);
    connect(photoList_, &QComboBox::activated, this,
            [this] { session_.selectPhotos(photoList_->currentData().toInt()); });
    connect(neighbourList_, &QComboBox::activated, this, [this] {
        session_.selectPhotos(photoList_->currentData().toInt(), neighbourList_->currentData().toInt());
    });
}

void WarpPane::refresh(const std::shared_ptr<const Snapshot>& mesh) {
    const std::shared_ptr<const Workspace> workspace = session_.workspace();
    const std::shared_ptr<const Manifest> meshed = workspace->stage("mesh").manifest;
    if (meshMemo_.changes({mesh, workspace})) {
        pairs_ = session_.transfer().read<Vec2i>(arrayOf(mesh, "pairs"));
        const Roster photos = meshed && !pairs_.empty() ? refinedPhotosOf(*workspace) : Roster();
        for (Vec2i& pair : pairs_) pair = {photoIn(photos, pair.x), photoIn(photos, pair.y)};
        std::erase_if(pairs_, [](Vec2i pair) { return minOf(pair.x, pair.y) < 0; });
    }
    if (pairs_.empty() || !meshed) {
        canvas_->setPlaceholder("No pair of photos to show.");
        canvas_->clearLayers();
        tiles_.clear();
        drawnMemo_ = {};
        return;
    }
    canvas_->setPlaceholder("Loading…");
    const Vec2i pair = choosePair();
    const std::string key = fmt::format("{} {} {}", workspace->stage("refine").recipe, pair.x, pair.y);
    photos_.want(key, [workspace, pair](JobControl&) {
        return Photos{loadRefinePhoto(*workspace, pair.x), loadRefinePhoto(*workspace, pair.y)};
    });
    const std::shared_ptr<const Photos> photos = photos_.valueFor(key);
    const std::shared_ptr<const LoadedPhoto> loaded = session_.photos().photo(workspace->photos()[pair.x]);
    if (!photos || !loaded) return;
    const std::string warpKey = fmt::format("{} {}", key, static_cast<const void*>(mesh.get()));
    warp_.want(warpKey, [workspace, mesh, photos](JobControl&) {
        return Warp{mesh,
                    refine::comparePair(workspace->store().backend(), spanOf<Vec3f>(*mesh, "positions"),
                                        spanOf<Vec3i>(*mesh, "faces"), photos->front(), photos->back())};
    });
    if (warp_.value() && drawnMemo_.changes({warp_.value()})) draw(*loaded);
}

Vec2i WarpPane::choosePair() {
    const Selection& selection = session_.selection();
    auto chosen = std::ranges::find(pairs_, Vec2i{selection.photo, selection.otherPhoto});
    if (chosen == pairs_.end()) chosen = std::ranges::find(pairs_, selection.photo, &Vec2i::x);
    const Vec2i pair = chosen == pairs_.end() ? pairs_.front() : *chosen;
    if (!listMemo_.changes({session_.workspace()}, {double(pair.x), double(pair.y), double(pairs_.size())}))
        return pair;
    const auto add = [this](QComboBox& list, int photo) {
        if (list.findData(photo) < 0) list.addItem(toQt(session_.workspace()->photos()[photo].name), photo);
    };
    photoList_->clear();
    neighbourList_->clear();
    for (const Vec2i listed : pairs_) {
        add(*photoList_, listed.x);
        if (listed.x == pair.x) add(*neighbourList_, listed.y);
    }
    photoList_->setCurrentIndex(photoList_->findData(pair.x));
    neighbourList_->setCurrentIndex(neighbourList_->findData(pair.y));
    return pair;
}

void WarpPane::draw(const LoadedPhoto& photo) {
    const refine::PairImages& images = warp_.value()->images;
    QTransform upright = QTransform::fromScale(photo.info.width, photo.info.height) * photo.upright();
    const QRectF shown = upright.mapRect(QRectF(0, 0, 1, 1));
    tiles_.clear();
    for (const DeviceImage<float>* image : {&images.own, &images.warped, &images.correlation}) {
        const double top = double(tiles_.size()) * (1 + kGap) * shown.height();
        ImageLayer layer;
        layer.pixels = arrayOf(warp_.value(), image->pixels, image->height);
        layer.content = ImageContent::Values;
        layer.scale = image == &images.correlation ? ColorScale{.low = 1, .high = 0, .ramp = Ramp::Error}
                                                   : ColorScale{.high = 255, .ramp = Ramp::Grey};
        layer.area = {0, 0, 1, 1};
        layer.worldFromModel = QMatrix4x4(upright * QTransform::fromTranslate(-shown.x(), top - shown.y()));
        canvas_->setLayer(kTileNames[qsizetype(tiles_.size())], layer);
        tiles_.emplace_back(0, top, shown.width(), shown.height());
    }
    canvas_->setWorld(tiles_.front() | tiles_.back());
}

void WarpPane::paintOverlay(QPainter& painter) const {
    for (int tile = 0; tile < int(tiles_.size()); ++tile) {
        const QRectF visible = canvas_->widgetFromWorld().mapRect(tiles_[tile]) & QRectF(canvas_->rect());
        if (visible.height() < 40) continue;
        paintTag(painter, visible.topLeft() + QPointF(6, 6),
                 kTileNames[tile] + (tile == 2 ? ": teal 1, red 0" : ""));
    }
}

}  // namespace maquette
