#pragma once

#include <cstdint>

namespace maquette {

/// What has become of a feature of the first photo and its nearest neighbour in the second.
enum class MatchFate : std::uint8_t {
    Kept,       ///< It has passed every test so far.
    Alone,      ///< There is nothing to compare it with.
    Ambiguous,  ///< It failed the distance test.
    NotMutual,  ///< It failed the cross-check.
    Still,      ///< It is at the same place in both photos: a watermark, or the wall behind a turntable.
    Outlier,    ///< It disagrees with the pair's geometry, or the pair has none.
};

}  // namespace maquette
