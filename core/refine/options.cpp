#include "core/refine/options.h"

namespace maquette {

std::vector<Setting> RefineOptions::settings() {
    return {
        flagSetting("refine.enabled", enabled, "Move the mesh's vertices until the photos agree."),
        integerSetting("refine.max_size", maxSize, 0, 8192,
                       "The longest side of the photos at the finest scale, or 0 to follow the quality."),
        integerSetting("refine.scales", scales, 1, 5,
                       "How many image scales are used, each twice the last; more mend a rougher mesh."),
        integerSetting("refine.iterations", iterations, 1, 100,
                       "Iterations at the finest scale; the coarser ones take half as many again."),
        realSetting(
            "refine.step", step, 0.05, 3,
            "The first step at each scale, as a multiple of the cautious one that the photos ask for."),
        realSetting("refine.step_decay", stepDecay, 0.5, 1, "Each iteration multiplies the step by this."),
        integerSetting("refine.neighbors", neighbours, 1, kMaxRefineNeighbours,
                       "How many other photos each photo is compared with."),
        choiceSetting("refine.direction", direction, {"both", "alternating", "one"},
                      "Whether a pair of photos is compared both ways, each way in turn, or one way."),
        realSetting("refine.smoothness", smoothness, 0.01, 100,
                    "The weight of a smooth surface against the agreement of the photos."),
        realSetting("refine.rigidity", rigidity, 0, 0.95,
                    "The share of that weight which makes neighbours move together; the rest resists "
                    "bending. The last iterations of a scale do without it."),
        realSetting("refine.face_area", faceAreaPx, 1, 1000,
                    "The area that a face should cover in the nearest photo, in pixels."),
        integerSetting("refine.max_hole", maxHoleEdges, 0, 100,
                       "Holes with up to this many edges are closed before each scale."),
        integerSetting("refine.tile_above", tileAboveFaces, 1000, 100'000'000,
                       "A mesh with more faces is refined in tiles, each of a quarter as many."),
    };
}

}  // namespace maquette
