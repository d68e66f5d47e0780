#pragma once

#include <deque>

#include "core/base/image.h"
#include "core/map/ortho_kernels.h"

namespace maquette::maps {

/// Shares the plan out among the photos by a watershed. Each spreads from the ground beneath it, and takes
/// the cells where a seam would show before those where it would not. So a roof or a car goes whole to the
/// first photo that reaches it, and photos meet where they agree.
class SeamFlood {
public:
    SeamFlood(Image<SeamCell> cells, int viewCount);

    [[nodiscard]] bool finished() const { return left_ == 0; }
    [[nodiscard]] float progress() const { return 1 - float(left_) / float(maxOf(total_, 1)); }
    /// Gives that share of all cells a photo.
    void flood(double share);

    /// `kNoView` where there is none, or none yet.
    [[nodiscard]] const Image<std::uint16_t>& labels() const { return labels_; }
    /// The edges between cells of two photos, and those of them that cross something raised.
    [[nodiscard]] std::pair<int, int> countSeams() const;

private:
    struct Claim {
        int cell = 0;
        std::uint16_t view = 0;
    };
    [[nodiscard]] bool isFree(int cell) const;
    void claim(int cell, std::uint16_t view);
    void sow();

    Image<SeamCell> cells_;
    Image<std::uint16_t> labels_;
    int viewCount_, total_ = 0, left_ = 0, sowings_ = 0, swept_ = 0;
    std::vector<std::deque<Claim>> claims_;  ///< By their urgency.
    int top_ = -1;
};

}  // namespace maquette::maps
