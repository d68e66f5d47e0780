#include "core/base/halving.h"

#include <bit>

namespace maquette {

int halvingsWithin(Vec2i size, int minLongSide) {
    int count = 0;
    for (; minLongSide > 0 && size.x % 2 == 0 && size.y % 2 == 0 && maxOf(size.x, size.y) / 2 >= minLongSide;
         ++count)
        size = {size.x / 2, size.y / 2};
    return count;
}

Image<Rgba8> halved(const Image<Rgba8>& image) {
    // Every other channel, so that a word holds two sums side by side.
    constexpr std::uint32_t kLanes = 0x00ff00ff, kHalves = 0x00020002;
    Image<Rgba8> half(image.width / 2, image.height / 2);
    for (int y = 0; y < half.height; ++y) {
        const Rgba8 *upper = &image(0, 2 * y), *lower = &image(0, 2 * y + 1);
        Rgba8* const row = &half(0, y);
        for (std::ptrdiff_t x = 0; x < half.width; ++x) {
            std::uint32_t even = kHalves, odd = kHalves;
            std::uint8_t alpha = 255;
            for (const Rgba8 pixel : {upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]}) {
                even += std::bit_cast<std::uint32_t>(pixel) & kLanes;
                odd += std::bit_cast<std::uint32_t>(pixel) >> 8 & kLanes;
                alpha = minOf(alpha, pixel.a);
            }
            row[x] = std::bit_cast<Rgba8>((even >> 2 & kLanes) | (odd >> 2 & kLanes) << 8);
            row[x].a = alpha;
        }
    }
    return half;
}

}  // namespace maquette
