#include "core/matching/match_options.h"

namespace maquette {

std::vector<Setting> MatchOptions::settings() {
    return {
        choiceSetting("matches.accept", acceptance, {"ratio", "margin"},
                      "How the nearest descriptor must stand out from the second nearest."),
        realSetting("matches.ratio", ratio, 0.1, 1,
                    "A match's distance must be below this share of the second best."),
        integerSetting("matches.margin", marginBits, 0, 2048,
                       "With acceptance by margin, the least lead over the second best, in bits."),
        flagSetting("matches.cross_check", crossCheck, "Keep only features that are each other's nearest."),
        flagSetting("matches.verify", verify, "Keep only matches that agree with one two-view geometry."),
        flagSetting("matches.guided", guided, "After verification, search again along the epipolar lines."),
        realSetting("matches.max_error", maxErrorPx, 0, 100,
                    "The largest epipolar error of a match, in pixels; 0 follows the size of the photos."),
        integerSetting("matches.min_inliers", minInliers, 8, 10000,
                       "The fewest verified matches that link two photos."),
        choiceSetting("matches.pairs", pairs, {"auto", "all", "screened", "retrieved"},
                      "Match all pairs of photos, those that a quick screen of all pairs finds likely, or "
                      "those that it finds among photos that look alike."),
    };
}

float defaultMaxErrorPx(int width, int height) {
    return maxOf(1.5f, 0.0008f * norm(Vec2f{float(width), float(height)}));
}

}  // namespace maquette
