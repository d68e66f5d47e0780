#pragma once

#include "core/pipeline/photos/photo.h"

namespace maquette {

struct DecodedPhoto {
    PhotoInfo info;
    /// Perhaps reduced, with an alpha of 0 where the photo's mask is dark.
    std::shared_ptr<const Image<Rgba8>> pixels;
};

/// Where all the stages of one run get their photos. Any thread may call it.
class PhotoService {
public:
    /// No smaller than `minLongSide`, unless the photo is. Throws `unreadable` if the contents are no photo,
    /// and what `readInput` throws.
    [[nodiscard]] DecodedPhoto load(const Photo& photo, int minLongSide);
};

}  // namespace maquette
