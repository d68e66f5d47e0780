#pragma once

#include <bit>

#include "core/base/setting.h"

namespace maquette {

struct AssetOptions {
    static constexpr int kFewestFaces = 100, kSmallestMap = 256, kLargestMap = 8192;

    int faces = 10'000;
    float maxError = 0;
    int mapSize = 0;
    int levels = 1;

    [[nodiscard]] int mapSizeAt(Quality quality) const {
        return mapSize > 0 ? int(std::bit_ceil(unsigned(mapSize))) : 1024 << int(quality);
    }
    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting("asset.faces", faces, kFewestFaces, 500'000,
                           "The asset has at most this many triangles."),
            realSetting("asset.max_error", maxError, 0, 1,
                        "The asset keeps more than asset.faces where it would otherwise stray from the full "
                        "model by more than this share of its size; 0 sets no bound."),
            integerSetting("asset.map_size", mapSize, 0, kLargestMap,
                           "The side of the asset's maps in pixels, rounded up to a power of two of 256 or "
                           "more; 0 is 1024, 2048 or 4096, by the quality."),
            integerSetting("asset.levels", levels, 1, 6,
                           "How many levels of detail are made, each with a quarter of the faces and pixels "
                           "of the last.")};
    }
};

}  // namespace maquette
