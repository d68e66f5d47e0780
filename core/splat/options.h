#pragma once

#include "core/base/setting.h"

namespace maquette {

struct SplatOptions {
    int iterations = 0;
    int maxCount = 0;
    int maxSize = 0;
    int degree = 3;
    bool fitsExposure = true;
    bool hasTurned = false;             ///< The subject did, before a background that stayed with the camera.
    Quality quality = Quality::Normal;  ///< Stands in for the numbers that are 0.

    [[nodiscard]] int iterationsFor(int viewCount) const;
    [[nodiscard]] int budget() const;
    [[nodiscard]] int longestSide() const;
    std::vector<Setting> settings();
};

}  // namespace maquette
