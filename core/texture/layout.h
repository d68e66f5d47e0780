#pragma once

#include <vector>

#include "core/base/vec.h"

namespace maquette::texture {

/// Pieces start and end on this grid, as JPEG's blocks do.
inline constexpr int kBlock = 8;
/// Texels between a piece's faces and the edge of its place.
inline constexpr int kPadding = 3;

/// A connected set of faces that is copied into the atlas whole, and its box in its view's pixels.
struct Piece {
    int view = 0;
    Vec2i low, high;
};

/// A pixel `p` of a piece lies at the texel `p * scale + shift` of its page.
struct Placement {
    int page = 0;
    float scale = 1;
    Vec2f shift;
    Vec2i corner, size;  ///< Of its place, padding included.
};

struct Layout {
    std::vector<Placement> placements;  ///< For each piece.
    std::vector<Vec2i> pageSizes;
    float scale = 1;  ///< Of all pieces but those that are larger than a page.
};

/// Packs pieces on shelves. Those of one view stay together, so that a page needs few photos. Where the pages
/// do not suffice the pieces shrink, and only if even the padding does not fit are there more than
/// `maxPages`.
[[nodiscard]] Layout packPieces(const std::vector<Piece>& pieces, int pageSize, int maxPages);

}  // namespace maquette::texture
