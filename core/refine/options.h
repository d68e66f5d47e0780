#pragma once

#include "core/base/setting.h"

namespace maquette {

/// The most photos that one photo is compared with.
inline constexpr int kMaxRefineNeighbours = 8;

/// Which of two photos that chose each other is warped into the other.
enum class PairDirection { Both, Alternating, One };

struct RefineOptions {
    bool enabled = true;  ///< Like `maxSize`, it is for whoever prepares the photos.
    int maxSize = 0;
    int scales = 2;
    int iterations = 6;
    float step = 2;
    float stepDecay = 0.98f;
    int neighbours = kMaxRefineNeighbours;
    PairDirection direction = PairDirection::Alternating;
    float smoothness = 1;
    float rigidity = 0.2f;
    float faceAreaPx = 8;
    int maxHoleEdges = 12;
    int tileAboveFaces = 40'000'000;  ///< More than the largest whole volume gives.

    [[nodiscard]] std::vector<Setting> settings();
};

}  // namespace maquette
