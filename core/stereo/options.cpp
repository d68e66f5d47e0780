#include "core/stereo/options.h"

#include "core/stereo/undistort.h"

namespace maquette {

int DepthOptions::longestSide() const {
    constexpr int kSmallest = 64;
    return maxSize > 0 ? maxOf(maxSize, kSmallest) : longestSideFor(quality);
}

std::vector<Setting> DepthOptions::settings() {
    return {
        integerSetting("depth.max_size", maxSize, 0, 8192,
                       "The longest side of the depth maps in pixels, or 0 to follow the quality."),
        integerSetting("depth.neighbors", sourceCount, 1, kMaxStereoSources,
                       "How many other photos each photo is matched against."),
        integerSetting("depth.min_views", minViews, 2, 8,
                       "The fewest photos that must agree on a depth; where many see a place, more must."),
        flagSetting("depth.mask_black", maskBlackCloth,
                    "Ignore black pixels in photos whose edges are mostly black, as before a black cloth."),
        flagSetting(
            "depth.mask_sky", maskSky,
            "Take smooth blue or white areas above the horizon for sky if they give hardly any depth."),
        realSetting("depth.smoothness", weights.smoothness, 0, 1,
                    "How strongly a pixel prefers the surface of its neighbours."),
        realSetting("depth.max_uncertainty", maxSpreadPx, 0.05, 3.5,
                    "Depths less certain than this, in pixels of parallax, are dropped."),
    };
}

}  // namespace maquette
