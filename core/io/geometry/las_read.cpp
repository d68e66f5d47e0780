#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/geometry/las.h"
#include "core/io/geometry/pdal.h"

namespace maquette::geometry_io {
namespace {

bool isModern(std::string_view bytes) {
    return bytes.size() > kVersion + 1 && bytes[kVersion + 1] >= 4;
}

void checkHeader(const Source& source) {
    if (!source.bytes.starts_with("LASF")) source.refuse("it does not start like a LAS file");
    if (source.bytes.size() < (isModern(source.bytes) ? kFirstReturns : kOldHeaderEnd))
        source.refuseCutOff("in its header");
}

std::size_t countOf(std::string_view bytes) {
    const std::size_t count = isModern(bytes) ? load<std::uint64_t>(&bytes[kCount]) : 0;
    return count > 0 ? count : load<std::uint32_t>(&bytes[kOldCount]);
}

template <class T>
std::vector<T> valuesIn(std::string_view bytes) {
    std::vector<T> values;
    for (std::size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T))
        values.push_back(load<T>(&bytes[at]));
    return values;
}

/// Looks through variable-length records for the coordinate system.
void findSystem(std::string_view bytes, std::size_t at, std::size_t count, bool extended,
                GeometryExtras& extras) {
    const std::size_t headerBytes = extended ? kExtendedHeaderBytes : kRecordHeaderBytes;
    for (; count > 0 && at < bytes.size() && bytes.size() - at >= headerBytes; --count) {
        const std::string_view body =
            bytes.substr(at + headerBytes, extended ? load<std::uint64_t>(&bytes[at + 20])
                                                    : load<std::uint16_t>(&bytes[at + 20]));
        const int id =
            bytes.substr(at + 2).starts_with(kProjectionUser) ? load<std::uint16_t>(&bytes[at + 18]) : 0;
        if (id == kWktRecord) extras.crsWkt = body.substr(0, body.find('\0'));
        if (id == kKeysRecord) extras.geoKeys.directory = valuesIn<std::uint16_t>(body);
        if (id == kDoublesRecord) extras.geoKeys.doubles = valuesIn<double>(body);
        at += headerBytes + body.size();
    }
}

/// From the four bytes after the intensity and the four after those, which the formats from 6 arrange anew.
void readFields(const char* record, bool isModernFormat, VertexValues& values) {
    using enum PointRecords::Field;
    const auto byte = [&](int at) { return int(std::uint8_t(record[at])); };
    const int returnBits = isModernFormat ? 4 : 3, returnMask = (1 << returnBits) - 1;
    const int flags = isModernFormat ? byte(15) : (byte(15) >> 5) | (byte(14) & 0xc0);
    values[roleOf(kIntensity)] = load<std::uint16_t>(record + 12);
    values[roleOf(kReturn)] = byte(14) & returnMask;
    values[roleOf(kReturns)] = (byte(14) >> returnBits) & returnMask;
    values[roleOf(kFlags)] = flags;
    values[roleOf(kClass)] = isModernFormat ? byte(16) : byte(15) & 31;
    values[roleOf(kUserData)] = byte(17);
    values[roleOf(kScanAngle)] = isModernFormat ? load<std::int16_t>(record + 18) * kDegreesPerAngleStep
                                                : load<std::int8_t>(record + 16);
    values[roleOf(kSource)] = load<std::uint16_t>(record + (isModernFormat ? 20 : 18));
    values[kInvalid] = flags & PointRecords::kWithheld;
}

Content readPoints(const Source& source) {
    const std::string_view bytes = source.bytes;
    const auto number = std::uint8_t(bytes[kFormat]);
    const std::size_t start = load<std::uint32_t>(&bytes[kDataStart]),
                      stride = load<std::uint16_t>(&bytes[kPointBytes]);
    if (number >= std::size(kFormats) || stride < kFormats[number].bytes || start < kOldHeaderEnd)
        source.refuse(
            fmt::format("its points, of format {} and {} bytes, are not LAS points", number, stride));
    const PointFormat& format = kFormats[number];
    const std::size_t count = countOf(bytes), found = (bytes.size() - minOf(start, bytes.size())) / stride;
    if (found < count) source.refuseCutOff(found, count, "points");

    Content content{.wholeColors = true, .dropsInvalid = source.purpose != ReadFor::ConvertingAll};
    const auto scale = load<Vec3d>(&bytes[kScale]), origin = load<Vec3d>(&bytes[kOrigin]);
    content.extras.las = {scale, origin};
    const Roles roles =
        Roles().set().reset(kNormalZ).set(kBlue, format.colorOffset > 0).set(kTime, format.timeOffset > 0);
    content.positions.reserve(count);
    VertexValues values{};
    bool hasMore = false;
    for (std::size_t i = 0; i < count; ++i) {
        const char* record = &bytes[start + i * stride];
        for (int axis = 0; axis < 3; ++axis) {
            values[kX + axis] = origin[axis] + load<Vec3i>(record)[axis] * scale[axis];
            values[kRed + axis] = load<Vec3<std::uint16_t>>(record + format.colorOffset)[axis];
        }
        values[kTime] = load<double>(record + format.timeOffset);
        readFields(record, number >= kFirstModernFormat, values);
        content.add(source, values, roles);
        hasMore = hasMore || std::any_of(record + format.knownBytes, record + stride, std::identity());
    }
    if (std::ranges::count(content.colors, Vec3f{}) == std::ssize(content.colors)) content.colors.clear();
    if (const auto withheld = std::count(content.invalid.begin(), content.invalid.end(), true);
        withheld > 0 && content.dropsInvalid)
        content.extras.warnings.push_back(source.warning(
            "points_withheld",
            fmt::format("left out {} that the file marks as withheld.", counted(withheld, "point"))));
    if (hasMore && source.purpose != ReadFor::Use)
        content.extras.warnings.push_back(
            source.warning("attributes_dropped", "its infrared, waveforms or extra bytes are not kept."));
    return content;
}

Content readCompressedPoints(const Source& source) {
    const std::string plain =
        translateWithPdal(source, "in.laz", "out.las",
                          {"--writers.las.forward=header,scale,offset", "--writers.las.extra_dims=all"});
    const Source unpacked{source.path, plain, source.purpose};
    checkHeader(unpacked);
    if (countOf(plain) < countOf(source.bytes))
        source.refuseCutOff(countOf(plain), countOf(source.bytes), "points");
    return readPoints(unpacked);
}

}  // namespace

Content readLas(const Source& source) {
    constexpr int kCompressed = 0xc0;
    checkHeader(source);
    const std::string_view bytes = source.bytes;
    Content content = (bytes[kFormat] & kCompressed) != 0 ? readCompressedPoints(source) : readPoints(source);
    GeometryExtras& extras = content.extras;
    extras.records.isStandardTime = (load<std::uint16_t>(&bytes[kEncoding]) & kStandardTimeEncoding) != 0;
    extras.las->day = load<std::uint16_t>(&bytes[kDay]);
    extras.las->year = load<std::uint16_t>(&bytes[kYear]);
    findSystem(bytes, load<std::uint16_t>(&bytes[kHeaderSize]), load<std::uint32_t>(&bytes[kRecordCount]),
               false, extras);
    if (isModern(bytes))
        findSystem(bytes, load<std::uint64_t>(&bytes[kExtendedStart]),
                   load<std::uint32_t>(&bytes[kExtendedCount]), true, extras);
    if (extras.crsWkt.size() >= 0xffff) source.refuse("its coordinate system takes more than 64 KiB");
    return content;
}

}  // namespace maquette::geometry_io
