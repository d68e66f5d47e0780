#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/keypoint.h"
#include "core/base/lens.h"
#include "core/base/setting.h"

namespace maquette {

/// How the nearest descriptor must stand out from the second nearest.
enum class Acceptance { Ratio, Margin };

/// Which pairs of photos are matched in full. `Auto` takes all of them while that is cheap.
enum class PairChoice { Auto, All, Screened, Retrieved };

/// The instructions that compare descriptors. Every path gives the same result.
enum class HammingPath {
    Fastest,   ///< 1-bit tensor cores where the card has them; bit slices on the CPU.
    Popcount,  ///< One population count for each word.
};

struct MatchOptions {
    Acceptance acceptance = Acceptance::Ratio;
    float ratio = 0.8f;
    int marginBits = 16;
    bool crossCheck = true;
    bool verify = true;
    bool guided = false;
    float maxErrorPx = 0;  ///< 0 chooses it from the size of the photos.
    int minInliers = 15;
    PairChoice pairs = PairChoice::Auto;

    std::uint32_t seed = 1;
    HammingPath path = HammingPath::Fastest;
    /// Caps the working memory, besides what the back end has free. It never changes the result.
    std::size_t maxScratchBytes = std::size_t{512} << 20;

    [[nodiscard]] std::vector<Setting> settings();
};

/// One photo as the matcher sees it.
struct MatchPhoto {
    const Features* features = nullptr;  ///< Must outlive the solver.
    Lensd lens;                          ///< A guess: the inliers do not depend on its focal length.
    std::optional<Vec3d> position;       ///< From GPS, in any Cartesian frame that the photos share.
};

/// The largest Sampson distance of an inlier when `maxErrorPx` is 0.
[[nodiscard]] float defaultMaxErrorPx(int width, int height);

}  // namespace maquette
