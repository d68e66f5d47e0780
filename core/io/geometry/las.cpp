#include <fmt/core.h>

#include "core/io/geometry/reading.h"
#include "core/io/geometry/writing.h"

// ASPRS LAS, versions 1.0 to 1.4.
namespace maquette::geometry_io {
namespace {

/// Where the header's fields lie.
enum Offset : std::size_t {
    kEncoding = 6,
    kVersion = 24,
    kSystem = 26,
    kSoftware = 58,
    kHeaderSize = 94,
    kDataStart = 96,
    kRecordCount = 100,
    kFormat = 104,
    kPointBytes = 105,
    kOldCount = 107,
    kScale = 131,
    kOrigin = 155,
    kBounds = 179,
    kOldHeaderEnd = 227,
    kExtendedStart = 235,
    kExtendedCount = 243,
    kCount = 247,
    kFirstReturns = 255,
    kHeaderEnd = 375,
};

struct PointFormat {
    std::size_t bytes, colorOffset;  ///< The offset is 0 without colour.
};
constexpr PointFormat kFormats[] = {{20, 0}, {28, 0},  {26, 20}, {34, 28}, {57, 0}, {63, 28},
                                    {30, 0}, {36, 30}, {38, 30}, {59, 0},  {67, 30}};

constexpr std::string_view kProjectionUser = "LASF_Projection";
constexpr std::uint16_t kWktRecord = 2112, kWktEncoding = 16;
constexpr std::size_t kRecordHeaderBytes = 54, kExtendedHeaderBytes = 60;

/// Looks through variable-length records for the coordinate system.
void findWkt(std::string_view bytes, std::size_t at, std::size_t count, bool extended, std::string& wkt) {
    const std::size_t headerBytes = extended ? kExtendedHeaderBytes : kRecordHeaderBytes;
    for (; count > 0 && at < bytes.size() && bytes.size() - at >= headerBytes; --count) {
        const std::string_view body =
            bytes.substr(at + headerBytes, extended ? load<std::uint64_t>(&bytes[at + 20])
                                                    : load<std::uint16_t>(&bytes[at + 20]));
        if (bytes.substr(at + 2).starts_with(kProjectionUser) &&
            load<std::uint16_t>(&bytes[at + 18]) == kWktRecord)
            wkt = body.substr(0, body.find('\0'));
        at += headerBytes + body.size();
    }
}

template <class T>
void store(std::string& bytes, std::size_t at, const T& value) {
    std::memcpy(&bytes[at], &value, sizeof(T));
}

std::string wktRecord(const std::string& wkt) {
    require(wkt.size() < 65535, "a coordinate system fits a LAS record");
    std::string record(kRecordHeaderBytes, '\0');
    kProjectionUser.copy(&record[2], kProjectionUser.size());
    store(record, 18, kWktRecord);
    store(record, 20, std::uint16_t(wkt.size() + 1));
    return record + wkt + '\0';
}

}  // namespace

Content readLas(const Source& source) {
    const std::string_view bytes = source.bytes;
    if (!bytes.starts_with("LASF")) source.refuse("it does not start like a LAS file");
    const bool modern = bytes.size() > kVersion + 1 && bytes[kVersion + 1] >= 4;
    if (bytes.size() < (modern ? kFirstReturns : kOldHeaderEnd)) source.refuseCutOff("in its header");
    const auto format = std::uint8_t(bytes[kFormat]);
    if (format >= 64)
        throw Error({.code = "unknown_format",
                     .subject = source.path.string(),
                     .cause = "it is compressed (LAZ), which cannot be read",
                     .remedy = "Convert it to LAS, with laszip or PDAL for example."});
    const std::size_t start = load<std::uint32_t>(&bytes[kDataStart]),
                      stride = load<std::uint16_t>(&bytes[kPointBytes]);
    if (format >= std::size(kFormats) || stride < kFormats[format].bytes || start < kOldHeaderEnd)
        source.refuse(
            fmt::format("its points, of format {} and {} bytes, are not LAS points", format, stride));
    std::size_t count = modern ? load<std::uint64_t>(&bytes[kCount]) : 0;
    if (count == 0) count = load<std::uint32_t>(&bytes[kOldCount]);
    const std::size_t found = (bytes.size() - minOf(start, bytes.size())) / stride;
    if (found < count) source.refuseCutOff(found, count, "points");

    Content content{.wholeColors = true};
    const auto scale = load<Vec3d>(&bytes[kScale]), origin = load<Vec3d>(&bytes[kOrigin]);
    bool anyColor = false;
    content.positions.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        const char* record = &bytes[start + i * stride];
        const auto steps = load<Vec3i>(record);
        content.positions.push_back(origin + Vec3d{steps.x * scale.x, steps.y * scale.y, steps.z * scale.z});
        if (kFormats[format].colorOffset == 0) continue;
        content.colors.push_back(
            load<Vec3<std::uint16_t>>(record + kFormats[format].colorOffset).as<float>());
        anyColor |= content.colors.back() != Vec3f{};
    }
    if (!anyColor) content.colors.clear();
    findWkt(bytes, load<std::uint16_t>(&bytes[kHeaderSize]), load<std::uint32_t>(&bytes[kRecordCount]), false,
            content.extras.crsWkt);
    if (modern)
        findWkt(bytes, load<std::uint64_t>(&bytes[kExtendedStart]),
                load<std::uint32_t>(&bytes[kExtendedCount]), true, content.extras.crsWkt);
    return content;
}

void writeLas(const Output& output) {
    const Geometry& geometry = output.geometry;
    const auto [low, high] = output.bounds();
    double scale = std::pow(10.0, std::floor(std::log10(2.001 * output.tolerance())));
    while (norm(high - low) / scale > 4e9) scale *= 10;
    const double unit = scale * 1e4;
    Vec3d origin;
    for (int axis = 0; axis < 3; ++axis)
        origin[axis] = std::round((low[axis] + high[axis]) / 2 / unit) * unit;
    const auto stepsOf = [&](Vec3d position) {
        const Vec3d steps = (position - origin) / scale;
        return Vec3d{std::round(steps.x), std::round(steps.y), std::round(steps.z)};
    };

    const std::uint8_t format = geometry.colors.empty() ? 6 : 7;
    std::string header(kHeaderEnd, '\0');
    if (!output.extras.crsWkt.empty()) header += wktRecord(output.extras.crsWkt);
    header.replace(0, 4, "LASF")
        .replace(kVersion, 2, "\1\4")
        .replace(kSystem, 5, "OTHER")
        .replace(kSoftware, output.mark().size(), output.mark());
    store(header, kEncoding, kWktEncoding);
    store(header, kHeaderSize, std::uint16_t{kHeaderEnd});
    store(header, kDataStart, std::uint32_t(header.size()));
    store(header, kRecordCount, std::uint32_t(output.extras.crsWkt.empty() ? 0 : 1));
    store(header, kFormat, format);
    store(header, kPointBytes, std::uint16_t(kFormats[format].bytes));
    store(header, kScale, Vec3d{scale, scale, scale});
    store(header, kOrigin, origin);
    for (int axis = 0; axis < 3; ++axis)
        store(header, kBounds + axis * sizeof(Vec2d),
              Vec2d{origin[axis] + stepsOf(high)[axis] * scale, origin[axis] + stepsOf(low)[axis] * scale});
    for (const Offset count : {kCount, kFirstReturns})
        store(header, count, std::uint64_t(geometry.positions.size()));
    output.file.write(header);

    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& bytes) {
        put(bytes, stepsOf(output.position(i)).as<int>());
        put(bytes, std::array<std::uint8_t, 18>{0, 0, 0x11});  // Return 1 of 1; no intensity, class or time.
        if (geometry.colors.empty()) return;
        const Rgba8 color = geometry.colors[i];
        put(bytes, (Vec3i{color.r, color.g, color.b} * 257).as<std::uint16_t>());
    });
}

}  // namespace maquette::geometry_io
