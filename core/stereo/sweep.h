#pragma once

#include "core/base/mat.h"
#include "core/stereo/options.h"
#include "core/stereo/plane.h"
#include "core/stereo/texel.h"

namespace maquette::stereo {

/// A photo to match against. The reference's pixel (x, y) at inverse depth r lands on the homogeneous pixel
/// `atInfinity * (x, y, 1) + epipole * r`, with pixel centres at whole numbers in both.
struct Source {
    Mat3f atInfinity;
    Vec3f epipole;
    ImageView<const LumaPair> pairs;
    ImageView<const float> earlierDepth;  ///< From the pass before; empty in the first.
    float earlierScale = 0;               ///< Its size over that of `pairs`.
};

/// How hard one sweep searches.
struct Effort {
    int neighbourTries = 0;  ///< Planes taken over from other pixels.
    int randomTries = 0;
    bool allViews = false;  ///< Whether the current plane is tried in all sources, or in only one more.
};

/// Improves the pixels of one colour of the chessboard from those of the other.
struct Sweep {
    Pinhole camera;
    ImageView<const Texel> texels;
    ImageView<Estimate> estimates;
    Source sources[kMaxStereoSources];
    int sourceCount = 0;
    int viewCount = 0;                               ///< How many of the sources a pixel uses.
    float minInverseDepth = 0, maxInverseDepth = 0;  ///< Of random guesses.
    MatchWeights weights;
    float noiseVariance = 0;
    float mostOffsetPx = 0;  ///< A window whose contrast lies farther off its centre measures nothing.
    Effort effort;
    unsigned seed = 0;
    int iteration = 0;
    int parity = 0;

    MAQUETTE_HD int firstColumn(int y) const { return (y + parity) & 1; }
    void runOnCpu() const;
};

}  // namespace maquette::stereo
