#include "core/map/outline.h"

#include <algorithm>

namespace maquette::maps {
namespace {

using Mask = Image<std::uint8_t>;

/// Flips the cells that lie within `radius` of one that holds `value`. Distances are those of a chamfer.
void grow(Mask& mask, std::uint8_t value, int radius) {
    constexpr int kSide = 5, kDiagonal = 7, kFar = 1 << 28;
    Image<int> distances(mask.width, mask.height);
    std::ranges::transform(mask.pixels, distances.pixels.begin(),
                           [&](std::uint8_t own) { return own == value ? 0 : kFar; });
    const ImageView<int> view = distances.view();
    for (const int way : {1, -1})
        for (int row = 0; row < mask.height; ++row)
            for (int column = 0; column < mask.width; ++column) {
                const int x = way > 0 ? column : mask.width - 1 - column,
                          y = way > 0 ? row : mask.height - 1 - row;
                view(x, y) =
                    std::min({view(x, y), minOf(view.clamped(x - way, y), view.clamped(x, y - way)) + kSide,
                              minOf(view.clamped(x - 1, y - way), view.clamped(x + 1, y - way)) + kDiagonal});
            }
    for (std::size_t i = 0; i < mask.pixels.size(); ++i)
        if (distances.pixels[i] <= radius * kSide) mask.pixels[i] = value;
}

std::vector<std::vector<int>> regionsWith(const Mask& mask, std::uint8_t value) {
    return regionsOf(
        {mask.width, mask.height}, [&](int cell) { return mask.pixels[cell] == value; },
        [](int, int) { return true; });
}

void dropIslands(Mask& mask, double leastShare) {
    const std::vector<std::vector<int>> regions = regionsWith(mask, 1);
    std::size_t largest = 0;
    for (const std::vector<int>& region : regions) largest = maxOf(largest, region.size());
    for (const std::vector<int>& region : regions)
        if (double(region.size()) < leastShare * double(largest))
            for (const int cell : region) mask.pixels[cell] = 0;
}

}  // namespace

Image<float> outlineOf(const Image<float>& heights, int radius) {
    constexpr double kLeastIsland = 0.02;  // Of the largest part.
    const int margin = radius + 1;
    Mask mask(heights.width + 2 * margin, heights.height + 2 * margin);
    for (int y = 0; y < heights.height; ++y)
        for (int x = 0; x < heights.width; ++x)
            mask(x + margin, y + margin) = std::isnan(heights(x, y)) ? 0 : 1;
    grow(mask, 1, radius);
    const std::vector<std::vector<int>> gaps = regionsWith(mask, 0);  // The first is the outside.
    for (std::size_t gap = 1; gap < gaps.size(); ++gap)
        for (const int cell : gaps[gap]) mask.pixels[cell] = 1;
    grow(mask, 0, radius);
    // Single strays that the closing has tied to the rest would stand out as spikes.
    Mask opened = mask;
    grow(opened, 0, radius / 4);
    grow(opened, 1, radius / 4);
    if (std::ranges::count(opened.pixels, 1) > std::ranges::count(mask.pixels, 1) / 2) mask = opened;
    dropIslands(mask, kLeastIsland);
    Image<float> outline(heights.width, heights.height);
    for (int y = 0; y < heights.height; ++y)
        for (int x = 0; x < heights.width; ++x) outline(x, y) = mask(x + margin, y + margin);
    return outline;
}

}  // namespace maquette::maps
