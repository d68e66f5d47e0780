#pragma once

#include <mutex>

#include "core/pipeline/photos/photo.h"

namespace maquette {

struct DecodedPhoto {
    PhotoInfo info;
    /// Perhaps reduced, with an alpha of 0 where the photo's mask is dark.
    std::shared_ptr<const Image<Rgba8>> pixels;
};

/// Decoded pixels on their way to a back end. Where that has room for all that are read ahead, the thread
/// that makes this uploads them, and the stage's own thread is spared it.
class SentPixels {
public:
    SentPixels(Backend& backend, std::shared_ptr<const Image<Rgba8>> pixels);
    /// Once only.
    [[nodiscard]] DeviceImage<Rgba8> take();

private:
    Backend* backend_;
    std::shared_ptr<const Image<Rgba8>> waiting_;
    DeviceImage<Rgba8> arrived_;
};

/// Where all the stages of one run get their photos. It keeps the first that it decodes until its budget is
/// full, since every stage goes through them all. The pixels never depend on the budget. Any thread may call
/// it.
class PhotoService {
public:
    /// Every stage but the finest wants less than this long side. A photo is decoded at no less, and halved
    /// for them, so that one decoding serves them all.
    static constexpr int kLeastDecodedSide = 3200;

    explicit PhotoService(std::size_t budgetBytes = 0) : freeBytes_(budgetBytes) {}

    /// No smaller than `minLongSide`, unless the photo is; 0 gives its full size. Throws `unreadable` if the
    /// contents are no photo, and what `readInput` throws.
    [[nodiscard]] DecodedPhoto load(const Photo& photo, int minLongSide);

private:
    struct Kept {
        DecodedPhoto photo;  ///< Without its mask.
        int halvings = 0;    ///< That its decoder was allowed.
    };
    [[nodiscard]] DecodedPhoto decoded(const Photo& photo, int minLongSide);

    std::mutex mutex_;
    std::size_t freeBytes_;
    std::map<std::string, Kept> kept_;
};

}  // namespace maquette
