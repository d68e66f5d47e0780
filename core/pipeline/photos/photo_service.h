#pragma once

#include <mutex>

#include "core/pipeline/photos/photo.h"

namespace maquette {

struct DecodedPhoto {
    PhotoInfo info;
    /// Perhaps reduced, with an alpha of 0 where the photo's mask is dark.
    std::shared_ptr<const Image<Rgba8>> pixels;
};

/// Decoded pixels on their way to a back end, or there already.
struct SentPixels {
    std::shared_ptr<const Image<Rgba8>> waiting;
    std::shared_ptr<const DeviceImage<Rgba8>> arrived;

    [[nodiscard]] DeviceImage<Rgba8> take(Backend& backend) const;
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
    /// The same pixels. Where a card has room, this thread uploads them, and spares the stage's own. A large
    /// card then keeps them in the host's place. `loaded` is what `load` has just given, if it was called.
    [[nodiscard]] SentPixels send(Backend& backend, const Photo& photo, int minLongSide,
                                  DecodedPhoto loaded = {});

private:
    struct Kept {
        DecodedPhoto photo;                                ///< Without its mask.
        int halvings = 0;                                  ///< That its decoder was allowed.
        std::shared_ptr<const DeviceImage<Rgba8>> onCard;  ///< If set, `photo` has no pixels.
    };
    /// Null unless its pixels are those that `load` gives. Requires the lock.
    [[nodiscard]] Kept* keptFor(const Photo& photo, int minLongSide);
    [[nodiscard]] DecodedPhoto decoded(const Photo& photo, int minLongSide);

    std::mutex mutex_;
    std::size_t freeBytes_, cardBytes_ = 0;
    std::map<std::string, Kept> kept_;
};

}  // namespace maquette
