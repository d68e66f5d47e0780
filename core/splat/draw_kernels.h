#pragma once

#include <bit>

#include "core/base/image_view.h"
#include "core/splat/harmonics.h"
#include "core/splat/projection.h"

namespace maquette::splat {

/// Alone in its line of the cache, where atomics on its neighbours would queue behind it.
struct alignas(64) SpriteCounter {
    Atomic64 value = 0;
};

/// The sprites in each tile of the picture.
struct TileLists {
    Vec2i tiles;
    Span<Sprite> sprites;  ///< One for each splat; only those of the visible ones are valid.
    Span<int> visible;     ///< In no fixed order.
    /// One for each tile, and a last one for the visible splats.
    Span<SpriteCounter> counters;
    /// Where each tile's keys start, then their number, then the number of visible splats.
    Span<Atomic64> starts;
    Span<Atomic64> keys;  ///< A depth above a splat's index.

    MAQUETTE_HD int tileCount() const { return tiles.x * tiles.y; }
    MAQUETTE_HD Vec2i cornerOf(int tile) const { return Vec2i{tile % tiles.x, tile / tiles.x} * kTileSide; }
    MAQUETTE_HD Atomic64& visibleCount() const { return counters[tileCount()].value; }
    /// The tile that holds a position, or the nearest.
    MAQUETTE_HD Vec2i tileAt(Vec2f pixel) const {
        return lowest(highest(pixel / float(kTileSide), Vec2f{}), (tiles - Vec2i{1, 1}).as<float>())
            .as<int>();
    }
    static MAQUETTE_HD Atomic64 keyOf(float depth, int index) {
        return Atomic64{std::bit_cast<std::uint32_t>(depth)} << 32 | std::uint32_t(index);
    }
    static MAQUETTE_HD int splatOf(Atomic64 key) { return int(std::uint32_t(key)); }
};

struct ProjectSplats {
    SplatSpans scene;
    SplatCamera camera;
    TileLists lists;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kLeastDepth = 0.01f;  // In the splat's own size; floats overflow before it reaches 0.
        const Splat one = scene.splats[i];
        const Vec3f inCamera = camera.cameraFromWorld * one.position;
        if (!(inCamera.z > camera.nearest)) return;
        const Projection projection(one, camera);
        Sprite sprite;
        if (inCamera.z < kLeastDepth * largestOf(projection.scale) ||
            !projection.toSprite(one, camera.pinhole, sprite))
            return;
        const Vec2f low = sprite.centre - sprite.reach, high = sprite.centre + sprite.reach;
        if (!(high.x > 0 && high.y > 0 && low.x < float(camera.pinhole.width) &&
              low.y < float(camera.pinhole.height)))
            return;
        sprite.color = colorSeen(scene.colors[i],
                                 normalized(transposedTimes(camera.cameraFromWorld.rotation, inCamera)));
        lists.sprites[i] = sprite;
        lists.visible[fetchAdd(lists.visibleCount(), 1)] = i;
    }
};

/// Raises the counter of each tile that a sprite touches. If there are keys, it writes one where the counter
/// stood.
struct ListSprites {
    TileLists lists;
    void runOnCpu() const;
};

/// Sets the starts from the counters, and the counters to the starts.
struct StartTiles {
    TileLists lists;
    void runOnCpu() const;
};

struct SortTiles {
    TileLists lists;
    void runOnCpu() const;
};

struct BlendSprites {
    TileLists lists;
    Vec3f background;
    ImageView<Vec4f> image;  ///< Red, green, blue, and the share that the background has in them.
    ImageView<float> depth;  ///< 0 where less than half is hidden.

    MAQUETTE_HD void store(int x, int y, const PixelBlend<float>& pixel) const {
        const Vec3f color = Vec3f{pixel.red, pixel.green, pixel.blue} + background * pixel.clear;
        image(x, y) = {color.x, color.y, color.z, pixel.clear};
        depth(x, y) = pixel.clear > 0.5f ? 0 : pixel.depth;
    }
    void runOnCpu() const;
};

struct UnblendSprites {
    TileLists lists;
    ImageView<const Vec4f> image;
    ImageView<const Vec4f> gradient;  ///< By red, green and blue; then 1, or 0 where it is masked.
    Span<SpriteSums> sums;

    MAQUETTE_HD PixelUnblend<float> load(int x, int y) const {
        if (!image.contains(x, y)) return {};
        const Vec4f by = gradient(x, y);
        return {by.w, by.x, by.y, by.z, dot(by.xyz(), image(x, y).xyz())};
    }
    void runOnCpu() const;
};

struct DevelopSplats {
    ImageView<const Vec4f> image;
    SplatExposure exposure;
    ImageView<Rgba8> photo;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec3f color = image(x, y).xyz();
        const auto byte = [&](int channel) {
            return std::uint8_t(std::rint(clampTo(exposure.of(color[channel], channel), 0.0f, 1.0f) * 255));
        };
        photo(x, y) = {byte(0), byte(1), byte(2)};
    }
};

}  // namespace maquette::splat
