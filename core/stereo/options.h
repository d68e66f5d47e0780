#pragma once

#include "core/base/setting.h"

namespace maquette {

/// The most photos that one photo is matched against, and that one pixel is.
inline constexpr int kMaxStereoSources = 8, kMaxPixelViews = 4;
/// The most photos that one depth map is compared and fused with.
inline constexpr int kMaxOverlaps = 16;

/// How the terms of the matching cost weigh against each other; a failed match costs 1.
struct MatchWeights {
    float colorReach = 8;  ///< In a plain area, colours farther than this from the centre's are ignored.
    float colorReachGain = 3.5f;  ///< How much that widens with the contrast at the centre.
    float smoothness = 0.1f;
    float geometry = 0.2f;
    /// The pull towards the neighbours' plane; plain texture pulls back with about 20.
    float stiffness = 0.3f;
    float maxCost = 0.4f;      ///< One minus the correlation, up to which a view counts as a measurement.
    float tolerancePx = 0.6f;  ///< Two depths agree within this much parallax.
    float inertia = 3;         ///< How firmly a plane keeps its slope when it is fitted to its neighbours.
    float erodeShare = 0.25f;  ///< A pixel is doubted if this share of those like it around it has no depth.
};

struct DepthOptions {
    Quality quality = Quality::Normal;
    int maxSize = 0;  ///< 0 follows the quality.
    int sourceCount = kMaxStereoSources;
    int minViews = 2;
    float maxSpreadPx = 1.5f;
    bool maskBlackCloth = true;
    bool maskSky = true;
    MatchWeights weights;

    [[nodiscard]] int longestSide() const;
    [[nodiscard]] std::vector<Setting> settings();
};

}  // namespace maquette
