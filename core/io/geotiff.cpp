#include "core/io/geotiff.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/file.h"

// libtiff cannot put every directory before the tiles, nor write the text that marks that layout,
// so the directories are written here. All of them come first, then the tiles from the smallest overview on.
namespace maquette {
namespace {

static_assert(std::endian::native == std::endian::little);

enum class Tag : std::uint16_t {
    SubfileType = 254,
    Width = 256,
    Height = 257,
    BitsPerSample = 258,
    Compression = 259,
    Photometric = 262,
    SamplesPerPixel = 277,
    PlanarConfiguration = 284,
    Software = 305,
    Predictor = 317,
    TileWidth = 322,
    TileHeight = 323,
    TileOffsets = 324,
    TileBytes = 325,
    ExtraSamples = 338,
    SampleFormat = 339,
    PixelScale = 33550,
    TiePoints = 33922,
    GeoKeys = 34735,
    GeoTexts = 34737,
    GdalMetadata = 42112,
    GdalNoData = 42113,
};
using Short = std::uint16_t;
using Long = std::uint32_t;
using Long8 = std::uint64_t;

/// Each tile has its length before it, and its last four bytes again after it.
constexpr Long8 kLeader = 4, kTrailer = 4;

template <class T>
std::string bytesOf(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

struct Values {
    Short type = 0;
    Long8 count = 0;
    std::string bytes;
};
using Directory = std::map<Tag, Values>;

template <class T>
Values valuesOf(const std::vector<T>& values) {
    constexpr Short kType = std::is_same_v<T, Short>    ? 3
                            : std::is_same_v<T, Long>   ? 4
                            : std::is_same_v<T, double> ? 12
                                                        : 16;
    return {kType, values.size(), {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
}

Values textOf(const std::string& text) {
    return {2, text.size() + 1, text + '\0'};
}

void addPlace(Directory& tags, const GeoTiffHeader& header) {
    constexpr Short kModelKey = 1024, kRasterKey = 1025, kSystemKey = 3072, kCitationKey = 3073,
                    kVerticalKey = 4096;
    constexpr Short kProjected = 1, kPixelIsArea = 1, kUserDefined = 32767;
    tags[Tag::PixelScale] =
        valuesOf<double>({header.pixelSize, header.pixelSize, header.holdsHeights ? 1.0 : 0.0});
    tags[Tag::TiePoints] = valuesOf<double>({0, 0, 0, header.corner.x, header.corner.y, 0});
    tags[Tag::Software] = textOf("Maquette");
    if (!header.metadata.empty())
        tags[Tag::GdalMetadata] = textOf("<GDALMetadata>" + header.metadata + "</GDALMetadata>");
    if (header.wkt.empty()) return;
    const auto isCode = [](int code) { return code > 0 && code < kUserDefined; };
    std::vector<Short> keys{1,          1, 1, 0,
                            kModelKey,  0, 1, isCode(header.epsg) ? kProjected : kUserDefined,
                            kRasterKey, 0, 1, kPixelIsArea};
    if (isCode(header.epsg)) {
        keys.insert(keys.end(), {kSystemKey, 0, 1, Short(header.epsg)});
        if (header.holdsHeights && isCode(header.verticalEpsg))
            keys.insert(keys.end(), {kVerticalKey, 0, 1, Short(header.verticalEpsg)});
    } else {
        // The one form in which GDAL and ArcGIS take any system whole.
        const std::string citation = "ESRI PE String = " + header.wkt + '|';
        tags[Tag::GeoTexts] = textOf(citation);
        keys.insert(keys.end(), {kCitationKey, Short(Tag::GeoTexts), Short(citation.size()), 0});
    }
    keys[3] = Short(keys.size() / 4 - 1);
    tags[Tag::GeoKeys] = valuesOf(keys);
}

/// `next` is where the level's first tile goes, and is moved past its last.
Directory directoryOf(const RasterIndex& index, int level, const GeoTiffHeader& header, Long8& next) {
    constexpr Short kDeflate = 8, kGrey = 1, kRgb = 2, kUnassociatedAlpha = 2, kFloat = 3, kUnsigned = 1;
    const RasterShape& shape = index.shape;
    std::vector<Long8> offsets;
    std::vector<Long> lengths;
    for (int y = 0; y < shape.tilesAt(level).y; ++y)
        for (int x = 0; x < shape.tilesAt(level).x; ++x) {
            offsets.push_back(next + kLeader);
            lengths.push_back(index.tileBytes[shape.tileNumber(level, {x, y})]);
            next += kLeader + lengths.back() + kTrailer;
        }
    const bool isFloat = header.holdsHeights;
    const Short channels = isFloat ? 1 : 4;
    Directory tags{
        {Tag::SubfileType, valuesOf<Long>({level > 0 ? 1U : 0U})},
        {Tag::Width, valuesOf<Long>({Long(shape.sizeAt(level).x)})},
        {Tag::Height, valuesOf<Long>({Long(shape.sizeAt(level).y)})},
        {Tag::BitsPerSample, valuesOf(std::vector<Short>(channels, 32 / channels))},
        {Tag::Compression, valuesOf<Short>({kDeflate})},
        {Tag::Photometric, valuesOf<Short>({isFloat ? kGrey : kRgb})},
        {Tag::SamplesPerPixel, valuesOf<Short>({channels})},
        {Tag::PlanarConfiguration, valuesOf<Short>({1})},
        {Tag::Predictor, valuesOf<Short>({Short(isFloat ? 3 : 2)})},
        {Tag::TileWidth, valuesOf<Short>({kRasterTileSide})},
        {Tag::TileHeight, valuesOf<Short>({kRasterTileSide})},
        {Tag::TileOffsets,
         header.isBig ? valuesOf(offsets) : valuesOf(std::vector<Long>(offsets.begin(), offsets.end()))},
        {Tag::TileBytes, valuesOf(lengths)},
        {Tag::SampleFormat, valuesOf(std::vector<Short>(channels, isFloat ? kFloat : kUnsigned))}};
    if (isFloat)
        tags[Tag::GdalNoData] = textOf(fmt::format("{:.0f}", kRasterNoData));
    else
        tags[Tag::ExtraSamples] = valuesOf<Short>({kUnassociatedAlpha});
    if (level == 0) addPlace(tags, header);
    return tags;
}

/// All that comes before the tiles, if those start at `next`. That is moved to the file's end.
std::string headOf(const RasterIndex& index, const GeoTiffHeader& header, Long8& next) {
    std::vector<Directory> directories(index.shape.levelCount());
    for (int level = int(directories.size()) - 1; level >= 0; --level)
        directories[level] = directoryOf(index, level, header, next);

    const std::size_t word = header.isBig ? 8 : 4, countBytes = header.isBig ? 8 : 2;
    const auto wordOf = [word](Long8 value) { return bytesOf(value).substr(0, word); };
    const std::string layout =
        "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
        "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";
    std::string mark = fmt::format("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n", layout.size()) + layout;
    mark.resize(mark.size() + mark.size() % 2);
    std::string head =
        header.isBig ? "II" + bytesOf<Short>(43) + bytesOf<Long>(8) : "II" + bytesOf<Short>(42);
    head += wordOf(head.size() + word + mark.size()) + mark;

    std::size_t valuesAt = head.size();
    for (const Directory& tags : directories) valuesAt += countBytes + tags.size() * (4 + 2 * word) + word;
    std::string longValues;
    for (const Directory& tags : directories) {
        head += bytesOf<Long8>(tags.size()).substr(0, countBytes);
        for (const auto& [tag, values] : tags) {
            const bool fits = values.bytes.size() <= word;
            head += bytesOf(tag) + bytesOf(values.type) + wordOf(values.count);
            head += fits ? values.bytes + std::string(word - values.bytes.size(), '\0')
                         : wordOf(valuesAt + longValues.size());
            if (!fits) longValues += values.bytes + std::string(values.bytes.size() % 2, '\0');
        }
        head += wordOf(&tags == &directories.back() ? 0 : head.size() + word);
    }
    return head + longValues;
}

void writeLevel(AtomicFile& file, const TiledRaster& raster, int level) {
    // A row of blocks serves two rows of tiles. A longer one is read twice, in pieces.
    constexpr int kHeldBlocks = 32;
    const RasterShape& shape = raster.index.shape;
    std::vector<std::shared_ptr<const RasterBlock>> held;
    Vec2i firstHeld{-1, -1};
    for (int y = 0; y < shape.tilesAt(level).y; ++y)
        for (int x = 0; x < shape.tilesAt(level).x; ++x) {
            const Vec2i first{x / 2 / kHeldBlocks * kHeldBlocks, y / 2};
            if (std::exchange(firstHeld, first) != first) {
                held.assign(minOf(kHeldBlocks, shape.blocksAt(level).x - first.x), nullptr);
                parallelFor(held.size(), [&](std::size_t i) {
                    held[i] = raster.block(shape.blockNumber(level, first) + i);
                });
            }
            const std::size_t number = shape.tileNumber(level, {x, y});
            const std::string& tile = held[x / 2 - first.x]->at(number % 4);
            require(tile.size() == raster.index.tileBytes[number] && tile.size() >= kTrailer,
                    "a tile is as its index says");
            file.write(bytesOf(Long(tile.size())));
            file.write(tile);
            file.write(std::string_view(tile).substr(tile.size() - kTrailer));
        }
}

}  // namespace

void writeGeoTiff(const std::filesystem::path& path, const TiledRaster& raster, const GeoTiffHeader& header) {
    GeoTiffHeader chosen = header;
    Long8 tileBytes = 0;
    const std::size_t headBytes = headOf(raster.index, chosen, tileBytes).size();
    chosen.isBig = header.isBig || headBytes + tileBytes > std::numeric_limits<Long>::max();
    Long8 next = headOf(raster.index, chosen, tileBytes).size();
    AtomicFile file(path);
    file.write(headOf(raster.index, chosen, next));
    for (int level = raster.index.shape.levelCount() - 1; level >= 0; --level)
        writeLevel(file, raster, level);
    file.commit();
}

}  // namespace maquette
