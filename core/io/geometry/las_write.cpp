#include <algorithm>

#include "core/io/geometry/las.h"
#include "core/io/geometry/writing.h"

namespace maquette::geometry_io {
namespace {

using enum PointRecords::Field;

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

/// That of the LAS file which the points come from, or else one for each axis that keeps its step.
LasHeader headerFor(const Output& output) {
    constexpr double kMostSteps = 4e9;  // Of the 2^32 that a coordinate has.
    LasHeader header = output.extras.las.value_or(LasHeader{});
    // A date is required, and today's would give other bytes tomorrow.
    if (header.year == 0) header.day = 1, header.year = 2026;
    const auto [low, high] = output.bounds();
    const double common = std::pow(10.0, std::floor(std::log10(2.001 * output.tolerance())));
    for (int axis = 0; axis < 3; ++axis) {
        double& scale = header.scale[axis];
        if (scale > 0) continue;
        scale = output.extras.steps[axis] > 0 ? minOf(common, output.extras.steps[axis]) : common;
        while ((high[axis] - low[axis]) / scale > kMostSteps) scale *= 10;
        const double unit = scale * 1e4;
        header.offset[axis] = std::round((low[axis] + high[axis]) / 2 / unit) * unit;
    }
    return header;
}

/// The part of a point's record between its position and its colour.
class Fields {
public:
    explicit Fields(const PointRecords& records) : records_(records) {
        // Other formats give intensities from 0 to 1, or as PTS does from -2048 to 2047.
        const std::vector<float>& all = records.fields[kIntensity];
        if (std::ranges::any_of(all, [](float value) { return value < 0; }))
            intensityShift_ = 2048;
        else if (std::ranges::none_of(all, [](float value) { return value > 1; }) &&
                 std::ranges::any_of(all, [](float value) { return value > 0 && value < 1; }))
            intensityScale_ = 65535;
    }

    [[nodiscard]] int returnOf(std::size_t i) const { return whole(of(kReturn, i, 1), 0, 15); }

    void put(std::string& bytes, std::size_t i) const {
        using geometry_io::put;
        put(bytes, std::uint16_t(whole(of(kIntensity, i) * intensityScale_ + intensityShift_, 0, 65535)));
        put(bytes, std::uint8_t(returnOf(i) | whole(of(kReturns, i, 1), 0, 15) << 4));
        for (const auto field : {kFlags, kClass, kUserData})
            put(bytes, std::uint8_t(whole(of(field, i), 0, 255)));
        put(bytes, std::int16_t(whole(of(kScanAngle, i) / kDegreesPerAngleStep, -32768, 32767)));
        put(bytes, std::uint16_t(whole(of(kSource, i), 0, 65535)));
        put(bytes, records_.times.empty() ? 0.0 : records_.times[i]);
    }

private:
    [[nodiscard]] double of(PointRecords::Field field, std::size_t i, double otherwise = 0) const {
        return records_.fields[field].empty() ? otherwise : records_.fields[field][i];
    }
    static int whole(double value, double low, double high) {
        return std::isnan(value) ? 0 : int(std::lround(clampTo(value, low, high)));
    }

    const PointRecords& records_;
    double intensityScale_ = 1, intensityShift_ = 0;
};

}  // namespace

void writeLas(const Output& output) {
    const Geometry& geometry = output.geometry;
    const GeometryExtras& extras = output.extras;
    const LasHeader grid = headerFor(output);
    const auto stepsOf = [&](Vec3d position) {
        Vec3d steps;
        for (int axis = 0; axis < 3; ++axis)
            steps[axis] = std::round((position[axis] - grid.offset[axis]) / grid.scale[axis]);
        return steps;
    };
    const Fields fields(extras.records);
    std::array<std::uint64_t, 16> byReturn{};
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) ++byReturn[fields.returnOf(i)];

    const std::uint8_t format = geometry.colors.empty() ? 6 : 7;
    std::string header(kHeaderEnd, '\0');
    if (!extras.crsWkt.empty()) header += wktRecord(extras.crsWkt);
    header.replace(0, 4, "LASF")
        .replace(kVersion, 2, "\1\4")
        .replace(kSystem, 5, "OTHER")
        .replace(kSoftware, output.mark().size(), output.mark());
    store(header, kEncoding,
          std::uint16_t(kWktEncoding | (extras.records.isStandardTime ? kStandardTimeEncoding : 0)));
    store(header, kDay, std::uint16_t(grid.day));
    store(header, kYear, std::uint16_t(grid.year));
    store(header, kHeaderSize, std::uint16_t{kHeaderEnd});
    store(header, kDataStart, std::uint32_t(header.size()));
    store(header, kRecordCount, std::uint32_t(extras.crsWkt.empty() ? 0 : 1));
    store(header, kFormat, format);
    store(header, kPointBytes, std::uint16_t(kFormats[format].bytes));
    store(header, kScale, grid.scale);
    store(header, kOrigin, grid.offset);
    const auto [low, high] = output.bounds();
    for (int axis = 0; axis < 3; ++axis)
        store(header, kBounds + axis * sizeof(Vec2d),
              Vec2d{grid.offset[axis] + stepsOf(high)[axis] * grid.scale[axis],
                    grid.offset[axis] + stepsOf(low)[axis] * grid.scale[axis]});
    store(header, kCount, std::uint64_t(geometry.positions.size()));
    for (std::size_t number = 1; number < byReturn.size(); ++number)
        store(header, kFirstReturns + (number - 1) * sizeof(std::uint64_t), byReturn[number]);
    output.file.write(header);

    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& bytes) {
        put(bytes, stepsOf(output.position(i)).as<int>());
        fields.put(bytes, i);
        if (geometry.colors.empty()) return;
        const Rgba8 color = geometry.colors[i];
        put(bytes, (Vec3i{color.r, color.g, color.b} * 257).as<std::uint16_t>());
    });
}

}  // namespace maquette::geometry_io
