#include "core/map/grid.h"

#include <algorithm>

namespace maquette {

std::vector<Vec2i> blocksOf(Vec2i size) {
    std::vector<Vec2i> blocks;
    for (int y = 0; y < ceilDiv(size.y, kMapBlockSide); ++y)
        for (int x = 0; x < ceilDiv(size.x, kMapBlockSide); ++x) blocks.push_back({x, y});
    std::ranges::sort(blocks, [](Vec2i a, Vec2i b) {
        // The axis that differs in the higher bit decides.
        const int x = a.x ^ b.x, y = a.y ^ b.y;
        return y < x && y < (x ^ y) ? a.x < b.x : a.y < b.y;
    });
    return blocks;
}

}  // namespace maquette
