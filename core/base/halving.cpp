#include "core/base/halving.h"

#include "core/base/launch.h"

namespace maquette {
namespace {

using Word [[gnu::may_alias]] = std::uint32_t;

const Word* wordsOf(const Image<Rgba8>& image, int row) {
    return reinterpret_cast<const Word*>(&image(0, row));
}

void halveRow(const Word* upper, const Word* lower, std::ptrdiff_t width, Rgba8* row) {
    // Every other channel, so that a word holds two sums side by side.
    constexpr std::uint32_t kEven = 0x00ff00ff, kHalves = 0x00020002, kGreen = 0xff00, kAlpha = 0xff000000;
    Word* const target = reinterpret_cast<Word*>(row);
#pragma omp simd
    for (std::ptrdiff_t x = 0; x < width; ++x) {
        const std::uint32_t a = upper[2 * x], b = upper[2 * x + 1], c = lower[2 * x], d = lower[2 * x + 1];
        const std::uint32_t even = kHalves + (a & kEven) + (b & kEven) + (c & kEven) + (d & kEven);
        const std::uint32_t green =
            (kHalves << 8) + (a & kGreen) + (b & kGreen) + (c & kGreen) + (d & kGreen);
        target[x] = (even >> 2 & kEven) | (green >> 2 & kGreen) | (minOf(minOf(a, b), minOf(c, d)) & kAlpha);
    }
}

}  // namespace

int halvingsWithin(Vec2i size, int minLongSide) {
    int count = 0;
    for (; minLongSide > 0 && size.x % 2 == 0 && size.y % 2 == 0 && maxOf(size.x, size.y) / 2 >= minLongSide;
         ++count)
        size = {size.x / 2, size.y / 2};
    return count;
}

Image<Rgba8> halved(const Image<Rgba8>& image) {
    Image<Rgba8> half(image.width / 2, image.height / 2);
    for (int y = 0; y < half.height; ++y)
        vectorised(
            [&] { halveRow(wordsOf(image, 2 * y), wordsOf(image, 2 * y + 1), half.width, &half(0, y)); });
    return half;
}

}  // namespace maquette
