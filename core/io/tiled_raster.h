#pragma once

#include <array>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>

#include "core/base/image.h"
#include "core/base/vec.h"

// Rasters larger than memory, with their overviews, in tiles that are compressed as a TIFF holds them. A
// pixel is an Rgba8, with an alpha of 0 where there is none, or a float, which is NaN there.
namespace maquette {

inline constexpr int kRasterTileSide = 512;
/// Two by two tiles are handed on and stored together.
inline constexpr int kRasterBlockSide = 2 * kRasterTileSide;
/// What a tile holds in place of NaN, which some programs cannot take.
inline constexpr float kRasterNoData = -9999;

/// Level 0 is the raster itself. Each further level is half as large, and the last fits one tile.
struct RasterShape {
    Vec2i size;

    [[nodiscard]] int levelCount() const;
    [[nodiscard]] Vec2i sizeAt(int level) const {
        return {ceilDiv(size.x, 1 << level), ceilDiv(size.y, 1 << level)};
    }
    [[nodiscard]] Vec2i tilesAt(int level) const { return countAt(level, kRasterTileSide); }
    [[nodiscard]] Vec2i blocksAt(int level) const { return countAt(level, kRasterBlockSide); }
    /// Blocks are numbered level by level, and row by row.
    [[nodiscard]] std::size_t blockNumber(int level, Vec2i place) const;
    [[nodiscard]] std::size_t blockCount() const { return blockNumber(levelCount(), {}); }
    /// Four for each block, whether or not they all lie within the raster.
    [[nodiscard]] std::size_t tileNumber(int level, Vec2i tile) const {
        return 4 * blockNumber(level, tile / 2) + 2 * std::size_t(tile.y % 2) + tile.x % 2;
    }

private:
    [[nodiscard]] Vec2i countAt(int level, int side) const {
        return {ceilDiv(sizeAt(level).x, side), ceilDiv(sizeAt(level).y, side)};
    }
};

/// A block's four tiles, row by row. Those beyond the raster are empty.
using RasterBlock = std::vector<std::string>;

struct RasterIndex {
    RasterShape shape;
    std::vector<std::uint32_t> tileBytes;  ///< By `tileNumber`.
};

struct TiledRaster {
    RasterIndex index;
    /// By `blockNumber`, on any thread.
    std::function<std::shared_ptr<const RasterBlock>(std::size_t)> block;

    /// A part of one level, which may reach beyond it. Throws `damaged_result`.
    template <class T>
    [[nodiscard]] Image<T> window(int level, Vec2i first, Vec2i size) const;
};

/// Makes the overviews and compresses all, on every core and beside the caller's work. Given blocks along a Z
/// curve, it holds one for each level and as many as keep the cores busy.
template <class T>
class RasterBuilder {
public:
    using Sink = std::function<void(std::size_t number, RasterBlock)>;

    RasterBuilder(Vec2i size, Sink sink);

    /// Each block of level 0 once. Those at the edges are cut to the raster. An empty image stands for a
    /// block that holds nothing.
    void add(Vec2i place, Image<T> pixels);
    /// Another thread downloads it.
    void add(Vec2i place, DeviceImage<T> pixels);
    [[nodiscard]] RasterIndex finish();

private:
    struct Packed {
        RasterBlock tiles;
        Image<T> halved;  ///< One tile of the next level.
    };
    struct Task {
        int level = 0;
        Vec2i place;
        std::future<Packed> packed;
    };
    struct Parent {
        std::array<Image<T>, 4> quarters;
        int count = 0;
    };
    [[nodiscard]] Vec2i sizeOf(int level, Vec2i place) const;
    /// `fetch` gives the block's pixels, on the task's thread.
    template <class Fetch>
    void start(int level, Vec2i place, Fetch fetch);
    /// Hands on the oldest blocks, until only so many are being compressed.
    void drainTo(std::size_t count);

    RasterIndex index_;
    Sink sink_;
    std::map<std::size_t, Parent> parents_;
    std::deque<Task> tasks_;
};

}  // namespace maquette
