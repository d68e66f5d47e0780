#pragma once

#include <QImage>
#include <QTransform>

#include "core/pipeline/photos/photo.h"
#include "ui/render/array_ref.h"
#include "ui/session/worker.h"

namespace maquette {

/// A decoded photo, as the sensor stored it. It may be smaller than `info` says, but covers the same area.
struct LoadedPhoto {
    PhotoInfo info;
    ArrayRef pixels;  ///< Rgba8, with an alpha of 0 where masked; null if it cannot be read.
    QString error;

    /// In the pixels that keypoints and observations use.
    [[nodiscard]] QRectF extent() const { return QRectF(0, 0, info.width, info.height); }
    /// Turns and mirrors it upright, about the origin.
    [[nodiscard]] QTransform upright() const;
    /// Shares the pixels, so it must not outlive them.
    [[nodiscard]] QImage image() const;
};

/// Decodes photos beside the window. A call for one that is not there yet returns nothing and starts loading
/// it; `onLoaded` then says to ask again.
class PhotoCache {
public:
    static constexpr QSize kThumbnailSize{192, 144};

    explicit PhotoCache(std::function<void()> onLoaded);
    ~PhotoCache() { clear(); }

    [[nodiscard]] std::shared_ptr<const LoadedPhoto> photo(const Photo& photo);
    /// Upright, and within `kThumbnailSize`.
    [[nodiscard]] QImage thumbnail(const Photo& photo);
    void clear();
    [[nodiscard]] bool isBusy() const { return photoWorker_.isBusy() || thumbnailWorker_.isBusy(); }

private:
    struct Entry {
        std::shared_ptr<const LoadedPhoto> photo;
        std::uint64_t lastUse = 0;
    };
    void dropLeastUsed();

    std::function<void()> onLoaded_;
    std::map<std::string, Entry> photos_;
    std::map<std::string, QImage> thumbnails_;
    std::uint64_t uses_ = 0;
    Worker photoWorker_, thumbnailWorker_;
};

}  // namespace maquette
