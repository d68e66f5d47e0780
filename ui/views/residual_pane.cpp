#include "ui/views/residual_pane.h"

#include <QPainter>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/marks.h"

namespace maquette {
namespace {

constexpr double kWorldWidth = 1000, kWorldGap = 24;
/// The legend's largest error reaches about this far across a photo.
constexpr float kLongestNeedle = 1.0f / 20;

}  // namespace

ResidualPane::ResidualPane(Session& session) : ImageCanvas(session.transfer()), session_(session) {
    setAccessibleName("Residuals");
    paintOverlay = [this](QPainter& painter) { paintTitles(painter); };
}

std::vector<int> ResidualPane::photos() const {
    const int count = int(session_.workspace()->photos().size()), selected = session_.selection().photo;
    if (selected >= count || count < 2) return {};
    return {selected, selected + 1 < count ? selected + 1 : selected - 1};
}

void ResidualPane::refresh(const std::shared_ptr<const CameraScene>& scene, const ColorScale& scale) {
    const std::vector<int> indices = photos();
    std::vector<std::shared_ptr<const LoadedPhoto>> loaded;
    for (const int index : indices)
        loaded.push_back(session_.photos().photo(session_.workspace()->photos()[index]));
    if (std::count(loaded.begin(), loaded.end(), nullptr) > 0) return;
    std::vector<std::shared_ptr<const void>> sources(loaded.begin(), loaded.end());
    sources.push_back(scene);
    if (!memo_.changes(std::move(sources))) return;

    clearLayers();
    tiles_.clear();
    for (std::size_t i = 0; scene && i < indices.size(); ++i)
        if (loaded[i]->pixels) addTile(*scene, scale, *loaded[i], indices[i]);
    if (!tiles_.empty()) setWorld(tiles_.front().place | tiles_.back().place);
}

void ResidualPane::addTile(const CameraScene& scene, const ColorScale& scale, const LoadedPhoto& photo,
                           int index) {
    if (tiles_.empty())
        magnification_ =
            std::max(1.0f, 5 * std::round(kLongestNeedle * float(photo.info.width) / (5 * scale.high)));
    const QRectF upright = photo.upright().mapRect(photo.extent());
    const QRectF place(0, tiles_.empty() ? 0 : tiles_.back().place.bottom() + kWorldGap, kWorldWidth,
                       kWorldWidth * upright.height() / upright.width());
    int placedCount = 0;
    bool isPlaced = false;
    for (const SceneCamera& camera : scene.cameras) {
        placedCount += camera.state != CameraState::Awaited ? 1 : 0;
        isPlaced |= camera.state != CameraState::Awaited && camera.glyph.photo == index;
    }
    ImageLayer picture = backdropOf(photo);
    ResidualsLayer needles;
    needles.worldFromModel = picture.worldFromModel = QMatrix4x4(uprightIn(photo, place));
    needles.imageSize = photo.extent().size();
    needles.observations = scene.observations;
    needles.pixels = scene.pixels;
    needles.residuals = scene.residuals;
    needles.photo = scene.photos.empty() ? index : numberIn(scene.photos, index);
    needles.usualCount = countOf(scene.pixels) / (scene.isOfFewPhotos ? 2 : maxOf(placedCount, 1));
    needles.magnification = magnification_;
    needles.scale = scale;
    const QString suffix = tiles_.empty() ? "" : " of the neighbour";
    setLayer("Photo" + suffix, picture);
    setLayer("Residuals" + suffix, needles);
    tiles_.push_back({toQt(session_.workspace()->photos()[index].name).section('/', -1) +
                          (isPlaced ? "" : "  ·  not placed"),
                      place});
}

void ResidualPane::paintTitles(QPainter& painter) const {
    for (const Tile& tile : tiles_) {
        const QRectF place = widgetFromWorld().mapRect(tile.place) & QRectF(rect());
        if (place.height() > 60) paintTag(painter, place.topLeft() + QPointF(6, 6), tile.title);
    }
    if (!tiles_.empty())
        paintTag(painter, {6, height() - 30.0}, QString("Residuals × %1").arg(magnification_), theme::kMuted);
}

}  // namespace maquette
