#include "core/io/tiled_raster.h"

#include <libdeflate.h>

#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace maquette {
namespace {

constexpr int kSide = kRasterTileSide;
constexpr std::size_t kRowBytes = std::size_t{4} * kSide, kTileBytes = kRowBytes * kSide;
/// Higher levels take twice the time to save a twentieth.
constexpr int kDeflateLevel = 1;

template <class T>
constexpr T nothing() {
    if constexpr (std::is_same_v<T, float>)
        return std::numeric_limits<float>::quiet_NaN();
    else
        return {0, 0, 0, 0};
}

// TIFF's predictors. For colours each byte less that of the pixel before; for floats a row's bytes are sorted
// by their significance first.
void predict(const Rgba8* row, std::uint8_t* bytes) {
    const auto* const source = reinterpret_cast<const std::uint8_t*>(row);
    std::memcpy(bytes, source, 4);
    for (std::size_t i = 4; i < kRowBytes; ++i) bytes[i] = std::uint8_t(source[i] - source[i - 4]);
}

void predict(const float* row, std::uint8_t* bytes) {
    std::uint8_t planes[kRowBytes];
    for (int x = 0; x < kSide; ++x) {
        const auto bits = std::bit_cast<std::uint32_t>(std::isnan(row[x]) ? kRasterNoData : row[x]);
        for (int plane = 0; plane < 4; ++plane)
            planes[plane * kSide + x] = std::uint8_t(bits >> (24 - 8 * plane));
    }
    bytes[0] = planes[0];
    for (std::size_t i = 1; i < kRowBytes; ++i) bytes[i] = std::uint8_t(planes[i] - planes[i - 1]);
}

void restore(std::uint8_t* bytes, Rgba8* row) {
    for (std::size_t i = 4; i < kRowBytes; ++i) bytes[i] += bytes[i - 4];
    std::memcpy(static_cast<void*>(row), bytes, kRowBytes);
}

void restore(std::uint8_t* bytes, float* row) {
    for (std::size_t i = 1; i < kRowBytes; ++i) bytes[i] += bytes[i - 1];
    for (int x = 0; x < kSide; ++x) {
        std::uint32_t bits = 0;
        for (int plane = 0; plane < 4; ++plane) bits = bits << 8 | bytes[plane * kSide + x];
        row[x] = std::bit_cast<float>(bits) == kRasterNoData ? nothing<float>() : std::bit_cast<float>(bits);
    }
}

template <class T>
std::string encodeTile(const Image<T>& block, Vec2i first) {
    const auto bytes = std::make_unique_for_overwrite<std::uint8_t[]>(kTileBytes);
    std::vector<T> row(kSide, nothing<T>());
    for (int y = 0; y < kSide; ++y) {
        if (first.y + y < block.height)
            std::copy_n(&block(first.x, first.y + y), minOf(kSide, block.width - first.x), row.begin());
        else if (first.y + y == block.height)
            std::ranges::fill(row, nothing<T>());
        predict(row.data(), &bytes[y * kRowBytes]);
    }
    const std::shared_ptr<libdeflate_compressor> compressor(libdeflate_alloc_compressor(kDeflateLevel),
                                                            libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), kTileBytes);
    const auto packed = std::make_unique_for_overwrite<char[]>(room);
    return {packed.get(),
            libdeflate_zlib_compress(compressor.get(), bytes.get(), kTileBytes, packed.get(), room)};
}

template <class T>
const std::string& emptyTile() {
    static const std::string tile = encodeTile(Image<T>(1, 1, nothing<T>()), {});
    return tile;
}

/// Into the image, in which the tile starts at `offset`.
template <class T>
void decodeTile(std::string_view packed, Vec2i offset, Image<T>& image) {
    const std::shared_ptr<libdeflate_decompressor> decompressor(libdeflate_alloc_decompressor(),
                                                                libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    const auto bytes = std::make_unique_for_overwrite<std::uint8_t[]>(kTileBytes);
    if (libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(), bytes.get(), kTileBytes,
                                   nullptr) != LIBDEFLATE_SUCCESS)
        throw Error({.code = "damaged_result",
                     .subject = "A map",
                     .cause = "one of its tiles is damaged",
                     .remedy = "Delete the project's results, and run it again.",
                     .fault = Fault::Job});
    const Vec2i from = highest(offset, Vec2i{}),
                to = lowest(offset + Vec2i{kSide, kSide}, {image.width, image.height});
    std::vector<T> row(kSide);
    for (int y = from.y; y < to.y; ++y) {
        restore(&bytes[(y - offset.y) * kRowBytes], row.data());
        std::copy_n(&row[from.x - offset.x], to.x - from.x, &image(from.x, y));
    }
}

float meanOf(const std::array<float, 4>& heights) {
    float sum = 0, count = 0;
    for (const float height : heights) {
        sum += std::isnan(height) ? 0 : height;
        count += std::isnan(height) ? 0.0f : 1.0f;
    }
    return count > 0 ? sum / count : nothing<float>();
}

Rgba8 meanOf(const std::array<Rgba8, 4>& colors) {
    Vec3i sum;
    int count = 0;
    for (const Rgba8 color : colors) {
        if (color.a == 0) continue;
        sum += Vec3i{color.r, color.g, color.b};
        ++count;
    }
    if (count < 2) return nothing<Rgba8>();
    const Vec3i mean = count == 4 ? (sum + Vec3i{2, 2, 2}) / 4 : sum / count;
    return {std::uint8_t(mean.x), std::uint8_t(mean.y), std::uint8_t(mean.z)};
}

template <class T>
Image<T> halvedBlock(const Image<T>& block) {
    Image<T> half(ceilDiv(block.width, 2), ceilDiv(block.height, 2));
    const ImageView<const T> from = block.view();
    for (int y = 0; y < half.height; ++y)
        for (int x = 0; x < half.width; ++x)
            half(x, y) =
                meanOf(std::array{from(2 * x, 2 * y), from.clamped(2 * x + 1, 2 * y),
                                  from.clamped(2 * x, 2 * y + 1), from.clamped(2 * x + 1, 2 * y + 1)});
    return half;
}

Vec2i cornerOfTile(std::size_t tile) {
    return Vec2i{int(tile % 2), int(tile / 2)} * kSide;
}

template <class T>
Image<T> joined(const std::array<Image<T>, 4>& quarters, Vec2i size) {
    Image<T> block(size.x, size.y, nothing<T>());
    for (std::size_t tile = 0; tile < 4; ++tile)
        for (int y = 0; y < quarters[tile].height; ++y)
            std::copy_n(&quarters[tile](0, y), quarters[tile].width,
                        &block(cornerOfTile(tile).x, cornerOfTile(tile).y + y));
    return block;
}

/// A block keeps up to five threads busy. More blocks would only wait, and take memory.
std::size_t blocksAtOnce() {
    constexpr int kMost = 12;
    return clampTo(threadCount() / 2, 1, kMost);
}

}  // namespace

int RasterShape::levelCount() const {
    int last = 0;
    while (maxOf(sizeAt(last).x, sizeAt(last).y) > kSide) ++last;
    return last + 1;
}

std::size_t RasterShape::blockNumber(int level, Vec2i place) const {
    std::size_t number = std::size_t(place.y) * blocksAt(level).x + place.x;
    for (int finer = 0; finer < level; ++finer) number += std::size_t(blocksAt(finer).x) * blocksAt(finer).y;
    return number;
}

template <class T>
Image<T> TiledRaster::window(int level, Vec2i first, Vec2i size) const {
    Image<T> image(size.x, size.y, nothing<T>());
    const Vec2i from = highest(first, Vec2i{}), to = lowest(first + size, index.shape.sizeAt(level));
    if (from.x >= to.x || from.y >= to.y) return image;
    std::map<std::size_t, std::vector<Vec2i>> tilesOfBlock;
    for (int y = from.y / kSide; y * kSide < to.y; ++y)
        for (int x = from.x / kSide; x * kSide < to.x; ++x)
            tilesOfBlock[index.shape.blockNumber(level, {x / 2, y / 2})].push_back({x, y});
    const std::vector blocks(tilesOfBlock.begin(), tilesOfBlock.end());
    parallelFor(blocks.size(), [&](std::size_t i) {
        const std::shared_ptr<const RasterBlock> packed = block(blocks[i].first);
        parallelFor(blocks[i].second.size(), [&](std::size_t j) {
            const Vec2i tile = blocks[i].second[j];
            decodeTile(packed->at(index.shape.tileNumber(level, tile) % 4), tile * kSide - first, image);
        });
    });
    return image;
}

template <class T>
RasterBuilder<T>::RasterBuilder(Vec2i size, Sink sink) : index_{{size}}, sink_(std::move(sink)) {
    index_.tileBytes.resize(4 * index_.shape.blockCount());
}

template <class T>
Vec2i RasterBuilder<T>::sizeOf(int level, Vec2i place) const {
    return lowest(index_.shape.sizeAt(level) - place * kRasterBlockSide,
                  Vec2i{kRasterBlockSide, kRasterBlockSide});
}

template <class T>
void RasterBuilder<T>::add(Vec2i place, Image<T> pixels) {
    start(0, place, [own = std::move(pixels)]() mutable { return std::move(own); });
    drainTo(blocksAtOnce());
}

template <class T>
void RasterBuilder<T>::add(Vec2i place, DeviceImage<T> pixels) {
    start(0, place, [own = std::move(pixels)]() mutable { return std::exchange(own, {}).download(); });
    drainTo(blocksAtOnce());
}

template <class T>
template <class Fetch>
void RasterBuilder<T>::start(int level, Vec2i place, Fetch fetch) {
    auto pack = [size = sizeOf(level, place), pixelsOf = std::move(fetch)]() mutable {
        const Image<T> pixels = pixelsOf();
        Packed packed{RasterBlock(4)};
        parallelFor(packed.tiles.size() + 1, [&](std::size_t part) {
            const Vec2i first = cornerOfTile(part);
            if (part == packed.tiles.size())
                packed.halved = halvedBlock(pixels);
            else if (first.x < size.x && first.y < size.y)
                packed.tiles[part] = pixels.pixels.empty() ? emptyTile<T>() : encodeTile(pixels, first);
        });
        return packed;
    };
    const auto policy = threadCount() > 1 ? std::launch::async : std::launch::deferred;
    tasks_.push_back({level, place, std::async(policy, std::move(pack))});
}

template <class T>
void RasterBuilder<T>::drainTo(std::size_t count) {
    const RasterShape& shape = index_.shape;
    while (tasks_.size() > count) {
        Task task = std::move(tasks_.front());
        tasks_.pop_front();
        Packed packed = task.packed.get();
        const std::size_t number = shape.blockNumber(task.level, task.place);
        for (std::size_t tile = 0; tile < 4; ++tile)
            index_.tileBytes[4 * number + tile] = std::uint32_t(packed.tiles[tile].size());
        sink_(number, std::move(packed.tiles));

        const int level = task.level + 1;
        if (level == shape.levelCount()) continue;
        const Vec2i place = task.place / 2, size = sizeOf(level, place);
        const auto parent = parents_.try_emplace(shape.blockNumber(level, place)).first;
        parent->second.quarters[task.place.y % 2 * 2 + task.place.x % 2] = std::move(packed.halved);
        if (++parent->second.count < ceilDiv(size.x, kSide) * ceilDiv(size.y, kSide)) continue;
        start(level, place, [size, quarters = std::move(parent->second.quarters)]() mutable {
            return joined(std::exchange(quarters, {}), size);
        });
        parents_.erase(parent);
    }
}

template <class T>
RasterIndex RasterBuilder<T>::finish() {
    drainTo(0);
    require(parents_.empty(), "a raster has been given all its blocks");
    return index_;
}

template Image<float> TiledRaster::window(int, Vec2i, Vec2i) const;
template Image<Rgba8> TiledRaster::window(int, Vec2i, Vec2i) const;
template class RasterBuilder<float>;
template class RasterBuilder<Rgba8>;

}  // namespace maquette
