#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

/// Whether floats can hold it, which rules out NaN too.
bool isUsable(Vec3d v) {
    return squaredNorm(v) < 1e72;
}

/// `newIndex` is -1 for a vertex that is left out.
std::vector<Vec3i> facesOf(const Source& source, const Content& content, const std::vector<int>& newIndex) {
    std::vector<Vec3i> faces;
    std::vector<int> ring;
    std::size_t at = 0;
    for (std::size_t polygon = 0; polygon < content.polygonEnds.size(); ++polygon) {
        for (ring.clear(); at < content.polygonEnds[polygon]; ++at) {
            if (content.corners[at] < 0 || content.corners[at] >= std::ssize(newIndex))
                source.refuse(fmt::format("face {} uses a vertex that is not among the file's {}",
                                          polygon + 1, newIndex.size()));
            ring.push_back(newIndex[content.corners[at]]);
        }
        if (std::ranges::count(ring, -1) == 0 && !triangulate(ring, content.positions, faces))
            source.refuse(
                fmt::format("face {} is a concave polygon of {} corners, too intricate to cut into triangles",
                            polygon + 1, ring.size()));
    }
    return faces;
}

template <class T>
void keepOnly(std::vector<T>& values, const std::vector<int>& newIndex) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        if (newIndex[i] >= 0) values[kept++] = values[i];
    values.resize(kept);
}

std::vector<int> dropUnusable(const Source& source, Content& content) {
    std::vector<int> newIndex(content.positions.size(), -1);
    int kept = 0;
    std::size_t notFinite = 0;
    for (std::size_t i = 0; i < newIndex.size(); ++i) {
        if (content.dropsInvalid && !content.invalid.empty() && content.invalid[i]) continue;
        if (isUsable(content.positions[i]))
            newIndex[i] = kept++;
        else
            ++notFinite;
    }
    GeometryExtras& extras = content.extras;
    keepOnly(content.positions, newIndex);
    keepOnly(content.normals, newIndex);
    keepOnly(content.colors, newIndex);
    keepOnly(extras.records.times, newIndex);
    for (std::vector<float>& field : extras.records.fields) keepOnly(field, newIndex);
    std::size_t at = 0, end = 0;
    for (Station& station : extras.stations) {
        for (; at < minOf(station.end, newIndex.size()); ++at) end += newIndex[at] >= 0 ? 1 : 0;
        station.end = end;
    }
    if (notFinite > 0)
        extras.warnings.push_back(source.warning(
            "points_not_finite",
            fmt::format("left out {} without finite coordinates.", counted(notFinite, "point"))));
    return newIndex;
}

/// Many formats have room for values that nobody has measured.
void dropBlanks(Content& content) {
    for (Vec3f& normal : content.normals)
        if (!isUsable(normal.as<double>())) normal = {};
    const auto dropIfAll = [](auto& values, auto blank) {
        if (std::ranges::count(values, blank) == std::ssize(values)) values = {};
    };
    dropIfAll(content.normals, Vec3f{});
    PointRecords& records = content.extras.records;
    dropIfAll(records.times, 0.0);
    for (int field = 0; field < PointRecords::kFieldCount; ++field)
        dropIfAll(records.fields[field],
                  field == PointRecords::kReturn || field == PointRecords::kReturns ? 1.0F : 0.0F);
}

/// The last decimal place that the values of one axis use. For values that use all the digits of a double it
/// is a millionth of their range, and 0 for floats.
double stepOf(const std::vector<Vec3d>& points, int axis) {
    constexpr double kMostSteps = 1e13, kRounding = 1e-15;  // A double has 15 digits.
    double low = HUGE_VAL, high = -HUGE_VAL;
    bool areFloats = true;
    for (const Vec3d point : points) {
        const volatile float rounded = float(point[axis]);  // GCC 12's vectoriser can skip the rounding.
        areFloats = areFloats && rounded == point[axis];
        low = minOf(low, point[axis]);
        high = maxOf(high, point[axis]);
    }
    if (areFloats) return 0;
    const double largest = maxOf(high, -low);
    double perUnit = 1;
    for (const Vec3d point : points)
        while (largest * perUnit <= kMostSteps &&
               std::abs(point[axis] * perUnit - std::rint(point[axis] * perUnit)) >
                   kRounding * largest * perUnit)
            perUnit *= 10;
    if (largest * perUnit <= kMostSteps) return 1 / perUnit;
    return std::pow(10.0, std::floor(std::log10(maxOf(1e-6 * (high - low), largest / kMostSteps))));
}

/// Zero, unless floats would lose detail. Medians keep a few stray points from deciding it.
Vec3d originOf(const std::vector<Vec3d>& points) {
    // Up to the first a float keeps a ten-thousandth of a unit, and up to the second 18 bits of the spread.
    constexpr double kNearUnits = 1024, kNearSpreads = 64;
    constexpr std::size_t kSample = 4096;
    const std::vector<Vec3d> sample = thinned(points, kSample);
    const Vec3d middle = medianPoint(sample);
    const double spread = radiusHolding(sample, middle, 0.5);
    if (norm(middle) < kNearUnits && (norm(middle) < kNearSpreads * spread || spread == 0)) return {};
    // A round origin can be taken off a float without loss.
    const double unit = spread > 0 ? minOf(1.0, std::exp2(std::floor(std::log2(spread)))) : 1;
    return Vec3d{std::round(middle.x / unit), std::round(middle.y / unit), std::round(middle.z / unit)} *
           unit;
}

/// Most values decide the range, so that a stray one does not darken the rest.
std::vector<Rgba8> colorsOf(const Source& source, Content& content) {
    constexpr float kRoundedOne = 1.001F, kRoundedByte = 255.5F;  // What rounding may make of 1 and 255.
    std::size_t lit = 0, aboveOne = 0, aboveByte = 0;
    for (const Vec3f color : content.colors) {
        const float value = maxOf(maxOf(color.x, color.y), color.z);
        lit += value > 0 ? 1 : 0;
        aboveOne += value > kRoundedOne ? 1 : 0;
        aboveByte += value > kRoundedByte ? 1 : 0;
    }
    const bool areWide = 2 * aboveByte > lit, areShares = !content.wholeColors && 2 * aboveOne <= lit;
    if (const std::size_t beyond = areWide ? 0 : (areShares ? aboveOne : aboveByte); beyond > 0)
        content.extras.warnings.push_back(source.warning(
            "colors_clamped",
            fmt::format("the colours go up to {}, and those of {} that exceed it were cut to that.",
                        areShares ? 1 : 255, counted(beyond, "point"))));
    const float scale = areWide ? 1 / 256.0F : (areShares ? 255 : 1), rounding = areWide ? 0 : 0.5F;
    const auto byte = [&](float value) {
        return std::uint8_t(value > 0 ? minOf(value * scale + rounding, 255.0F) : 0);
    };
    std::vector<Rgba8> colors;
    colors.reserve(content.colors.size());
    for (const Vec3f color : content.colors)
        colors.push_back({byte(color.x), byte(color.y), byte(color.z), 255});
    return colors;
}

}  // namespace

Geometry assemble(const Source& source, Content& content) {
    if (content.positions.size() > std::size_t(std::numeric_limits<int>::max()))
        source.refuse("it holds more than 2,147,483,647 points");
    const std::vector<int> newIndex = dropUnusable(source, content);
    if (content.positions.empty()) source.refuse("it holds no points");
    dropBlanks(content);
    for (int axis = 0; axis < 3 && source.purpose != ReadFor::Use; ++axis) {
        double& step = content.extras.steps[axis] = stepOf(content.positions, axis);
        if (const auto& las = content.extras.las) step = minOf(step, std::abs(las->scale[axis]));
    }

    Geometry geometry{.origin = originOf(content.positions),
                      .normals = std::move(content.normals),
                      .colors = colorsOf(source, content),
                      .faces = facesOf(source, content, newIndex)};
    geometry.positions.reserve(content.positions.size());
    std::vector<Vec3f>& remainders = content.extras.remainders;
    for (const Vec3d position : content.positions)
        geometry.positions.push_back((position - geometry.origin).as<float>());
    for (std::size_t i = 0; i < content.positions.size(); ++i) {
        const Vec3d lost = content.positions[i] - geometry.origin - geometry.positions[i].as<double>();
        if (lost == Vec3d{}) continue;
        remainders.resize(content.positions.size());
        remainders[i] = lost.as<float>();
    }
    return geometry;
}

}  // namespace maquette::geometry_io
