#pragma once

#include <optional>

#include "core/base/rigid.h"
#include "core/base/setting.h"

namespace maquette {

/// A box that need not be aligned with the world's axes.
struct CropBox {
    Rigid3f boxFromWorld;
    Vec3f low, high;

    MAQUETTE_HD bool contains(Vec3f point, float margin = 0) const {
        const Vec3f p = boxFromWorld * point, beyond = highest(low - p, p - high);
        return maxOf(beyond.x, maxOf(beyond.y, beyond.z)) <= margin;
    }
};

struct SurfaceOptions {
    float cellFootprints = 2;
    int maxCells = 100'000'000;
    int tileAboveCells = 16'000'000;  ///< As many as a card of 8 GB holds; tiles cost more time.
    float maxHoleCells = 30;
    float maxBareCells = 250;
    float minPieceShare = 0.002f;
    int smoothing = 2;
    std::optional<CropBox> crop;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            realSetting("mesh.cell_size", cellFootprints, 1, 64,
                        "The size of a cell of the volume, in pixels of the depth maps; larger is coarser."),
            integerSetting("mesh.max_cells", maxCells, 1000, 100'000'000,
                           "Cells grow until at most this many hold samples, which bounds memory and faces."),
            integerSetting("mesh.tile_above", tileAboveCells, 1000, 20'000'000,
                           "A scene with more cells is meshed in tiles, each of a quarter as many."),
            realSetting("mesh.max_hole", maxHoleCells, 0, 10'000,
                        "Holes up to this many cells wide are closed, even where no camera looked."),
            realSetting(
                "mesh.max_bare", maxBareCells, 0, 10'000,
                "Surface that cameras saw but could not measure is filled up to this many cells wide."),
            realSetting("mesh.min_piece", minPieceShare, 0, 1,
                        "Loose pieces smaller than this share of the largest piece are removed."),
            integerSetting("mesh.smoothing", smoothing, 0, 50, "Passes of smoothing over the finished mesh."),
        };
    }
};

}  // namespace maquette
