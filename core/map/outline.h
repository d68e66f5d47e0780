#pragma once

#include "core/base/image.h"
#include "core/base/vec.h"

namespace maquette::maps {

/// The connected regions among the cells of a grid that are `isIn`, in the order of their first cells. Cells
/// are numbered row by row, and two that share a side are connected if `joins` says so.
template <class IsIn, class Joins>
[[nodiscard]] std::vector<std::vector<int>> regionsOf(Vec2i size, const IsIn& isIn, const Joins& joins) {
    std::vector<std::vector<int>> regions;
    Image<std::uint8_t> isTaken(size.x, size.y);
    for (int first = 0; first < size.x * size.y; ++first) {
        if (isTaken.pixels[first] != 0 || !isIn(first)) continue;
        std::vector<int>& region = regions.emplace_back(1, first);
        isTaken.pixels[first] = 1;
        for (std::size_t next = 0; next < region.size(); ++next) {
            const int from = region[next];
            for (const Vec2i step : {Vec2i{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
                const Vec2i at = Vec2i{from % size.x, from / size.x} + step;
                const int cell = at.y * size.x + at.x;
                if (!isTaken.view().contains(at.x, at.y) || isTaken.pixels[cell] != 0 || !isIn(cell) ||
                    !joins(from, cell))
                    continue;
                isTaken.pixels[cell] = 1;
                region.push_back(cell);
            }
        }
    }
    return regions;
}

/// 1 in the cells that the map covers, and 0 in the others: where `heights` are known, without small islands,
/// and with the bays narrower than twice `radius` and all lakes.
[[nodiscard]] Image<float> outlineOf(const Image<float>& heights, int radius);

}  // namespace maquette::maps
