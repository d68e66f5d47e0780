#pragma once

#include <memory>

#include "core/base/atomic.h"
#include "core/base/image.h"
#include "core/base/keypoint.h"
#include "core/features/options.h"

namespace maquette {

class ScaleSpace;

struct Candidate {
    Keypoint keypoint;
    float merit = 0;          ///< Not negative; the highest are kept.
    std::uint32_t place = 0;  ///< Numbers the pixel and level. Candidates with one place are identical.
    int level = 0;            ///< Needed only for `Spread::OverLevels`.
};

/// Kernels append to it in any order; `rankCandidates` then makes the order definite.
struct CandidateSink {
    Span<Candidate> candidates;
    Span<unsigned> count;  ///< Counts on when `candidates` is full, so that the caller can make room.

    MAQUETTE_HD void add(const Candidate& candidate) const {
        if (const unsigned slot = fetchAdd(count[0], 1); slot < candidates.size) candidates[slot] = candidate;
    }
};

/// How the keypoints that are kept are shared out.
enum class Spread {
    None,        ///< By merit alone.
    OverImage,   ///< A candidate counts for less the more better ones are near it.
    OverLevels,  ///< Each level gets a share in proportion to its side.
};

/// Searches an image level by level, from the finest.
class Detector {
public:
    Detector() = default;
    Detector(const Detector&) = delete;
    Detector& operator=(const Detector&) = delete;
    virtual ~Detector() = default;

    [[nodiscard]] virtual int levelCount() const = 0;
    [[nodiscard]] virtual Spread spread() const = 0;
    virtual void search(int level, CandidateSink sink) = 0;
    /// What the search of a level looks for peaks in. It covers the whole image.
    [[nodiscard]] virtual DeviceImage<float> response(int level) = 0;
};

// What a detector searches must outlive it. `grey` has a pixel step of 1.
[[nodiscard]] std::unique_ptr<Detector> makeDogDetector(Backend& backend, ScaleSpace& space,
                                                        const FeatureOptions& options);
[[nodiscard]] std::unique_ptr<Detector> makeHarrisDetector(Backend& backend, ImageView<const float> grey,
                                                           const FeatureOptions& options);
[[nodiscard]] std::unique_ptr<Detector> makeFastDetector(Backend& backend, ImageView<const float> grey,
                                                         const FeatureOptions& options);
[[nodiscard]] std::unique_ptr<Detector> makeOrbDetector(Backend& backend, ImageView<const float> grey,
                                                        const FeatureOptions& options);

}  // namespace maquette
