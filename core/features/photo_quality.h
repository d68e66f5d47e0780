#pragma once

#include "core/base/error.h"
#include "core/base/image.h"
#include "core/base/setting.h"

namespace maquette {

/// What a photo's pixels say about its use, at a glance.
struct PhotoQuality {
    /// It is measured at about this size, whatever the photo's own.
    static constexpr int kLongSide = 400;

    /// Fine detail over coarse detail, which depends little on what the photo shows. Negative if it is
    /// unknown.
    float crispness = -1;
    float clippedShare = 0;  ///< Of the pixels, those that are black or white.

    [[nodiscard]] bool isClipped() const {
        constexpr float kNearlyAll = 0.97f;  // An object before a black cloth leaves more.
        return clippedShare > kNearlyAll;
    }
};

[[nodiscard]] PhotoQuality qualityOf(const Image<Rgba8>& photo);

struct BlurOptions {
    bool skipBlurred = true;
    std::vector<Setting> settings();
};

/// The indices of the photos that are far less sharp than is usual in their capture.
[[nodiscard]] std::vector<int> blurredAmong(const std::vector<PhotoQuality>& qualities,
                                            const BlurOptions& options);

inline constexpr const char* kBlurredReason =
    "It is much more blurred than the other photos. Take it again, in focus and with the camera at rest.";
[[nodiscard]] Warning blurredWarning(const std::string& name);

}  // namespace maquette
