#pragma once

#include "core/base/setting.h"

namespace maquette {

/// The most photos that one photo is matched against, and that one pixel is.
inline constexpr int kMaxStereoSources = 8, kMaxPixelViews = 4;
/// The most photos that one depth map is compared and fused with.
inline constexpr int kMaxOverlaps = 16;

/// How the terms of the matching cost weigh against each other; a failed match costs 1.
struct MatchWeights {
    float noise = 0.6f;    ///< Of a full-size pixel, in grey levels.
    float colorReach = 8;  ///< In a plain area, colours farther than this from the centre's are ignored.
    float colorReachGain = 3.5f;  ///< How much that widens with the contrast at the centre.
    float smoothness = 0.1f;
    float geometry = 0.2f;
    float stiffness =
        0.3f;  ///< The pull towards the neighbours' plane; plain texture pulls back with about 20.
    float maxCost = 0.4f;  ///< One minus the correlation, up to which a view counts as a measurement.
    int fineSweeps = 0, views = 0;
    float tolerancePx = 0.6f;
    int midSweeps = 0, effort = 0, topSweeps = 4;
    float inertia = 3, fitReach = 2, noiseFall = 2, merge = 1.2f, oppose = 10;
    float erodeShare = 0.25f;
};

struct DepthOptions {
    Quality quality = Quality::Normal;
    int maxSize = 0;  ///< 0 follows the quality.
    int sourceCount = kMaxStereoSources;
    int minViews = 3;
    float maxSpreadPx = 1.5f;
    bool maskBlackCloth = true;
    MatchWeights weights;
    unsigned seed = 1;

    [[nodiscard]] int longestSide() const;
    [[nodiscard]] std::vector<Setting> settings();
};

}  // namespace maquette
