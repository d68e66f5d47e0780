#include "core/features/options.h"

namespace maquette {

std::vector<Setting> FeatureOptions::settings() {
    return {
        choiceSetting("features.detector", detector, {"dog", "harris", "fast", "orb"},
                      "How keypoints are found; dog takes the peaks of a difference of Gaussians."),
        choiceSetting("features.descriptor", descriptor, {"sift", "sift1024", "orb", "latch"},
                      "How keypoints are described: in 512, 1024, 256 and 512 bits."),
        integerSetting("features.max_count", maxCount, 0, 1'000'000,
                       "The most keypoints kept in a photo; 0 keeps all."),
        integerSetting(
            "features.max_side", maxSide, 64, 12'000,
            "Larger photos are reduced to this many pixels, and those of half the size are doubled."),
        realSetting("features.contrast", contrast, 0.05, 50,
                    "The weakest difference of Gaussians that makes a keypoint, in grey levels."),
        realSetting("features.harris_k", harrisK, 0, 0.25, "How strongly the Harris response rejects edges."),
        choiceSetting("features.harris_window", harrisWindow, {"gaussian", "box"},
                      "The window over which Harris sums gradients."),
        integerSetting("features.harris_radius", harrisWindowRadius, 1, 16,
                       "The radius of that window in pixels."),
        realSetting("features.harris_min_response", harrisMinResponse, 0, 1,
                    "The weakest Harris response that makes a keypoint, for grey values from 0 to 1."),
        integerSetting("features.fast_threshold", fastThreshold, 1, 254,
                       "By how many grey levels FAST's arc must differ from its centre; also for orb."),
        integerSetting("features.fast_arc", fastArc, 9, 16,
                       "How many of the 16 pixels on FAST's circle must differ in a row; also for orb."),
        flagSetting("features.fast_suppress", fastSuppress,
                    "Keep only the FAST corners that are stronger than their neighbours."),
        integerSetting("features.margin", margin, 0, 1000,
                       "The border in pixels where harris, fast and orb place no keypoint."),
        integerSetting("features.orb_levels", orbLevels, 1, 16, "The number of levels in ORB's pyramid."),
        realSetting("features.orb_level_ratio", orbLevelRatio, 1.1, 2,
                    "How much smaller each level of that pyramid is than the last."),
    };
}

int descriptorBits(DescriptorKind kind) {
    return kind == DescriptorKind::Orb ? 256 : kind == DescriptorKind::Sift1024 ? 1024 : 512;
}

}  // namespace maquette
