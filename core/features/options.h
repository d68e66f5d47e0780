#pragma once

#include <vector>

#include "core/base/setting.h"

namespace maquette {

enum class DetectorKind { Dog, Harris, Fast, Orb };
enum class DescriptorKind { Sift, Sift1024, Orb, Latch };
enum class HarrisWindow { Gaussian, Box };

/// Thresholds refer to grey values from 0 to 255.
struct FeatureOptions {
    DetectorKind detector = DetectorKind::Dog;
    DescriptorKind descriptor = DescriptorKind::Sift;
    int maxCount = 8192;  ///< 0 keeps all.
    int maxSide = 3200;

    float contrast = 0.8f;

    float harrisK = 0.04f;
    HarrisWindow harrisWindow = HarrisWindow::Gaussian;
    int harrisWindowRadius = 3;
    float harrisMinResponse = 1e-7f;

    int fastThreshold = 20;
    int fastArc = 9;
    bool fastSuppress = true;
    int margin = 3;

    int orbLevels = 8;
    float orbLevelRatio = 1.2f;

    [[nodiscard]] std::vector<Setting> settings();
};

[[nodiscard]] int descriptorBits(DescriptorKind kind);

}  // namespace maquette
