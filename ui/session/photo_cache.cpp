#include "ui/session/photo_cache.h"

#include "core/base/statistics.h"
#include "core/io/image_file.h"
#include "core/pipeline/job_queue.h"

namespace maquette {
namespace {

constexpr int kShownLongSide = 2000;     ///< About what a screen shows.
constexpr std::size_t kPhotosKept = 16;  ///< More than any view or dialog shows at once.

/// From light for what is near to dark for what is far; black where nothing was measured.
Image<Rgba8> pictureOfDepths(const Image<std::uint16_t>& depths) {
    constexpr std::size_t kSample = 5000;
    constexpr double kNearest = 0.02, kFarthest = 0.98;  // Stray depths must not set the range.
    const auto isMeasured = [](std::uint16_t depth) { return depth != 0 && depth != UINT16_MAX; };
    std::vector<std::uint16_t> sample = thinned(depths.pixels, kSample);
    std::erase_if(sample, std::not_fn(isMeasured));
    const double near = quantile(sample, kNearest), range = maxOf(quantile(sample, kFarthest) - near, 1.0);
    Image<Rgba8> picture(depths.width, depths.height);
    std::ranges::transform(depths.pixels, picture.pixels.begin(), [&](std::uint16_t depth) {
        const auto grey =
            std::uint8_t(isMeasured(depth) ? 245 - 195 * clampTo((depth - near) / range, 0.0, 1.0) : 0);
        return Rgba8{grey, grey, grey, 255};
    });
    return picture;
}

LoadedPhoto load(const Photo& photo, int minLongSide) {
    try {
        Image<Rgba8> image = photo.input && photo.input->kind == "rgbd" && photo.role.empty()
                                 ? pictureOfDepths(readDepthImage(photo.path))
                                 : loadPhoto(photo, minLongSide);
        return {readPhotoInfo(photo.path), hostArray(std::move(image))};
    } catch (...) {
        return {.error = Error(currentError()).what()};
    }
}

QImage thumbnailOf(const LoadedPhoto& photo) {
    if (!photo.pixels) return {};
    const QTransform upright = photo.upright();
    const QSize size = upright.mapRect(QRect({}, PhotoCache::kThumbnailSize)).size();
    return photo.image()
        .convertToFormat(QImage::Format_ARGB32_Premultiplied)
        .scaled(size, Qt::KeepAspectRatio, Qt::SmoothTransformation)
        .transformed(upright);
}

}  // namespace

QTransform LoadedPhoto::upright() const {
    const int code = info.orientation;
    const double x = code == 2 || code == 3 || code == 6 || code == 7 ? -1 : 1;
    const double y = code == 3 || code == 4 || code == 7 || code == 8 ? -1 : 1;
    return code >= 5 ? QTransform(0, y, x, 0, 0, 0) : QTransform(x, 0, 0, y, 0, 0);
}

QImage LoadedPhoto::image() const {
    if (!pixels) return {};
    return {static_cast<const uchar*>(pixels->data), pixels->width, pixels->height, QImage::Format_RGBA8888};
}

PhotoCache::PhotoCache(std::function<void()> onLoaded)
    : onLoaded_(std::move(onLoaded)),
      photoWorker_(2, [](const ErrorInfo&) {}),
      thumbnailWorker_(1, [](const ErrorInfo&) {}) {}

std::shared_ptr<const LoadedPhoto> PhotoCache::photo(const Photo& photo) {
    const auto [entry, isNew] = photos_.try_emplace(photo.hash);
    entry->second.lastUse = ++uses_;
    if (isNew)
        photoWorker_.start([this, photo]() -> Reply {
            return [this, photo, loaded = std::make_shared<const LoadedPhoto>(load(photo, kShownLongSide))] {
                photos_[photo.hash] = {loaded, ++uses_};
                dropLeastUsed();
                onLoaded_();
            };
        });
    return entry->second.photo;
}

QImage PhotoCache::thumbnail(const Photo& photo) {
    const auto [entry, isNew] = thumbnails_.try_emplace(photo.hash);
    if (isNew)
        thumbnailWorker_.start([this, photo]() -> Reply {
            return [this, photo, image = thumbnailOf(load(photo, kThumbnailSize.width()))] {
                thumbnails_[photo.hash] = image;
                onLoaded_();
            };
        });
    return entry->second;
}

void PhotoCache::clear() {
    photoWorker_.abandon();
    thumbnailWorker_.abandon();
    photos_.clear();
    thumbnails_.clear();
}

void PhotoCache::dropLeastUsed() {
    std::vector<std::pair<std::uint64_t, std::string>> loaded;
    for (const auto& [hash, entry] : photos_)
        if (entry.photo) loaded.emplace_back(entry.lastUse, hash);
    if (loaded.size() > kPhotosKept) photos_.erase(std::min_element(loaded.begin(), loaded.end())->second);
}

}  // namespace maquette
