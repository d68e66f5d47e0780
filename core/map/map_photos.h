#pragma once

#include <functional>
#include <memory>

#include "core/base/image.h"

namespace maquette {

/// Where a map's solver gets its photos. A "view" is a photo's place among the cameras that it was given.
struct MapPhotos {
    /// Says which will be asked for next, roughly, and at what share of their size. Requires a view.
    std::function<void(const std::vector<int>& views, double scale)> expect;
    /// With its distortion.
    std::function<std::shared_ptr<const DeviceImage<Rgba8>>(int view)> get;
};

}  // namespace maquette
