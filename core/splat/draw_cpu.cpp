// The processor's loops for drawing: a tile at a time, in rows of eight pixels.
#include <algorithm>

#include "core/base/launch.h"
#include "core/splat/draw_kernels.h"

namespace maquette::splat {
namespace {

constexpr int kLanes = 8, kHalves = kTileSide / kLanes;
using Row = float __attribute__((vector_size(kLanes * sizeof(float))));
using IntegerRow = int __attribute__((vector_size(kLanes * sizeof(int))));

}  // namespace

template <>
struct Maths<Row> {
    /// Good to five digits from `kLeastPower` on.
    static Row exp2(Row power) {
        constexpr float kRounder = 0x1.8p23f;  // Adding it leaves the nearest whole number in the low bits.
        constexpr int kMantissaBits = 23;
        constexpr float kLeastPower = -30;  // Far too faint to show, and the exponent cannot wrap.
        const Row bounded = power > kLeastPower ? power : Row{} + kLeastPower, shifted = bounded + kRounder;
        const Row x = (bounded - (shifted - kRounder)) * (1 / kLog2E);
        const Row series = 1 + x * (1 + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120)))));
        return std::bit_cast<Row>(std::bit_cast<IntegerRow>(series) +
                                  (std::bit_cast<IntegerRow>(shifted) << kMantissaBits));
    }
    static Row abs(Row value) { return std::bit_cast<Row>(std::bit_cast<IntegerRow>(value) & 0x7fffffff); }
    static Row quotient(Row above, Row below) { return above / below; }
};

namespace {

float sumOf(Row row) {
    const Row halves = row + __builtin_shufflevector(row, row, 4, 5, 6, 7, 0, 1, 2, 3);
    const Row pairs = halves + __builtin_shufflevector(halves, halves, 2, 3, 0, 1, 6, 7, 4, 5);
    return pairs[0] + pairs[1];
}

template <class Pixel>
struct Tile {
    Vec2i corner;
    Pixel rows[kTileSide][kHalves];

    /// Calls `visit(pixels, lane, x, y)`.
    template <class Visit>
    void eachPixel(const Visit& visit) {
        for (int y = 0; y < kTileSide; ++y)
            for (int x = 0; x < kTileSide; ++x)
                visit(rows[y][x / kLanes], x % kLanes, corner.x + x, corner.y + y);
    }

    /// Calls `visit(pixels, dx, dy)` within the sprite's box.
    template <class Visit>
    void eachRowOf(const Sprite& sprite, const Visit& visit) {
        const Vec2f offset = corner.as<float>() + Vec2f{0.5f, 0.5f} - sprite.centre;
        const auto within = [](float place) { return int(clampTo(place + 1, 0.0f, float(kTileSide))); };
        const int top = within(-offset.y - sprite.reach.y), bottom = within(sprite.reach.y - offset.y);
        const int left = within(-offset.x - sprite.reach.x), right = within(sprite.reach.x - offset.x);
        for (int half = left / kLanes; half * kLanes < right; ++half) {
            const Row dx = Row{0, 1, 2, 3, 4, 5, 6, 7} + (offset.x + float(half * kLanes));
            for (int y = top; y < bottom; ++y) visit(rows[y][half], dx, offset.y + float(y));
        }
    }

    [[nodiscard]] bool isFinished() const {
        Row open{};
        for (const auto& row : rows)
            for (const Pixel& pixels : row) open = pixels.clear > kOpaque ? pixels.clear : open;
        return sumOf(open) == 0;
    }

    /// Calls `visit(sprite, index)` from front to back, while any pixel is unfinished.
    template <class Visit>
    void eachSprite(const TileLists& lists, int tile, const Visit& visit) const {
        constexpr Atomic64 kBetweenLooks = 16, kAhead = 4;
        for (Atomic64 first = lists.starts[tile], end = lists.starts[tile + 1], at = first; at < end; ++at) {
            if ((at - first) % kBetweenLooks == 0 && isFinished()) return;
            if (at + kAhead < end)
                __builtin_prefetch(&lists.sprites[TileLists::splatOf(lists.keys[at + kAhead])]);
            const int index = TileLists::splatOf(lists.keys[at]);
            const Sprite sprite = lists.sprites[index];
            visit(sprite, index);
        }
    }
};

template <class Body>
void eachTile(const TileLists& lists, const Body& body) {
    parallelFor(lists.tileCount(), [&](std::size_t tile) { vectorised([&] { body(int(tile)); }); });
}

}  // namespace

void ListSprites::runOnCpu() const {
    // Each thread has a band of tiles to itself.
    const int bandHeight = ceilDiv(lists.tiles.y, threadCount());
    parallelRanges(lists.tiles.y, bandHeight, [&](std::size_t top, std::size_t bottom) {
        for (Atomic64 slot = 0; slot < lists.visibleCount(); ++slot) {
            const int index = lists.visible[slot];
            const Sprite& sprite = lists.sprites[index];
            const Vec2i first = lists.tileAt(sprite.centre - sprite.reach),
                        last = lists.tileAt(sprite.centre + sprite.reach);
            const bool isThin = first.x == last.x || first.y == last.y;
            for (int y = maxOf(first.y, int(top)); y <= minOf(last.y, int(bottom) - 1); ++y) {
                for (int x = first.x; x <= last.x; ++x) {
                    if (!isThin && !sprite.touches(Vec2i{x, y} * kTileSide, kTileSide)) continue;
                    const Atomic64 place = lists.counters[y * lists.tiles.x + x].value++;
                    if (!lists.keys.empty()) lists.keys[place] = TileLists::keyOf(sprite.depth, index);
                }
            }
        }
    });
}

void StartTiles::runOnCpu() const {
    Atomic64 next = 0;
    for (int tile = 0; tile < lists.tileCount(); ++tile) {
        lists.starts[tile] = next;
        next += std::exchange(lists.counters[tile].value, next);
    }
    lists.starts[lists.tileCount()] = next;
    lists.starts[lists.tileCount() + 1] = lists.visibleCount();
}

void SortTiles::runOnCpu() const {
    parallelFor(lists.tileCount(), [&](std::size_t tile) {
        std::sort(lists.keys.data + lists.starts[tile], lists.keys.data + lists.starts[tile + 1]);
    });
}

void BlendSprites::runOnCpu() const {
    eachTile(lists, [&](int number) {
        Tile<PixelBlend<Row>> tile{lists.cornerOf(number)};
        tile.eachPixel(
            [&](auto& pixels, int lane, int x, int y) { pixels.clear[lane] = image.contains(x, y) ? 1 : 0; });
        tile.eachSprite(lists, number, [&](const Sprite& sprite, int) {
            tile.eachRowOf(sprite, [&](auto& pixels, Row dx, float dy) { pixels.add(sprite, dx, dy); });
        });
        tile.eachPixel([&](const auto& row, int lane, int x, int y) {
            if (image.contains(x, y))
                store(x, y,
                      {row.clear[lane], row.red[lane], row.green[lane], row.blue[lane], row.depth[lane]});
        });
    });
}

void UnblendSprites::runOnCpu() const {
    eachTile(lists, [&](int number) {
        Tile<PixelUnblend<Row>> tile{lists.cornerOf(number)};
        tile.eachPixel([&](auto& pixels, int lane, int x, int y) {
            const PixelUnblend<float> one = load(x, y);
            pixels.clear[lane] = one.clear;
            pixels.red[lane] = one.red;
            pixels.green[lane] = one.green;
            pixels.blue[lane] = one.blue;
            pixels.behind[lane] = one.behind;
        });
        tile.eachSprite(lists, number, [&](const Sprite& sprite, int index) {
            __builtin_prefetch(&sums[index].values[0], 1);
            __builtin_prefetch(&sums[index].values[kSpriteSumCount - 1], 1);
            Row own[kSpriteSumCount] = {};
            tile.eachRowOf(sprite, [&](auto& pixels, Row dx, float dy) { pixels.add(sprite, dx, dy, own); });
            if (sumOf(own[kPixels]) == 0) return;
#pragma GCC unroll 16
            for (int sum = 0; sum < kSpriteSumCount; ++sum) sums[index].add(sum, sumOf(own[sum]));
        });
    });
}

}  // namespace maquette::splat
