#include "core/measure/measure.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/geo/map_frame.h"
#include "core/measure/units.h"
#include "core/measure/volume.h"

namespace maquette::measure {
namespace {

using Points = std::vector<Vec3d>;

/// About 95 % of normal errors lie within this many deviations.
constexpr double kCoverage = 2;
/// Neighbouring points of a surface come from the same photos, so this share of their deviation is taken to
/// be common to all, and not to average out.
constexpr double kSharedDeviation = 0.5;
/// A volume is refused if the mesh covers less of its outline than the first, and noted below the second.
constexpr double kLeastCover = 0.5, kFullCover = 0.995;
/// Points that span less lie on a line but for rounding: an area as a share of its perimeter's square, and
/// the sine of an angle.
constexpr double kLeastArea = 1e-9, kLeastSine = 1e-6;

void expect(bool condition, const char* subject, const std::string& cause, const std::string& remedy) {
    if (!condition)
        throw Error({.code = "bad_measurement", .subject = subject, .cause = cause, .remedy = remedy});
}

const Geometry& meshOf(const Gauge& gauge) {
    if (!gauge.surface.faces.empty()) return gauge.surface;
    throw Error({.code = "stale",
                 .subject = "The mesh",
                 .cause = "this is measured on it, and it is not up to date",
                 .remedy = "Run the project first."});
}

double typicalDeviation(const Gauge& gauge, const Points& points) {
    constexpr std::size_t kSample = 15;
    return quantile(thinned(points, kSample), 0.5, [&](Vec3d point) { return gauge.deviationAt(point); });
}

std::vector<double> deviationsOf(const Gauge& gauge, const Points& points, double clicking) {
    std::vector<double> deviations;
    for (const Vec3d point : points)
        deviations.push_back(
            std::hypot(gauge.deviationAt(point), clicking > 0 ? gauge.clickDeviationAt(point, clicking) : 0));
    return deviations;
}

/// How much of a profile's length lies in its finest wiggles, which may as well be noise or be missing.
double finestLengthOf(const Section& section) {
    constexpr std::size_t kStride = 4;
    double coarse = 0;
    for (const auto& line : section.lines)
        for (std::size_t i = 0; i + 1 < line.size(); i += kStride)
            coarse += norm(line[minOf(i + kStride, line.size() - 1)] - line[i]);
    return section.length() - coarse;
}

// These give one deviation as the uncertainty, without the scale's.

Reading readDistance(const Points& points, const std::vector<double>& deviations) {
    double length = 0, level = 0, variance = 0;
    Vec3d before;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3d leg = i + 1 < points.size() ? points[i + 1] - points[i] : Vec3d{};
        length += norm(leg);
        level += std::hypot(leg.x, leg.y);
        variance += square(deviations[i]) * squaredNorm(normalized(leg) - before);
        before = normalized(leg);
    }
    return {{"distance", length},
            std::sqrt(variance),
            {{"level", level}, {"rise", points.back().z - points[0].z}}};
}

Reading readAngle(const Gauge& gauge, const Points& points, const std::vector<double>& deviations) {
    const Vec3d a = points[0] - points[1], b = points[2] - points[1];
    expect(norm(a) > 0 && norm(b) > 0, "The angle", "an arm has no length", "Give three different points.");
    const double deviation = std::hypot(deviations[0] / norm(a), deviations[2] / norm(b),
                                        deviations[1] * norm(a - b) / (norm(a) * norm(b)));
    return {{"angle", degrees(std::atan2(norm(cross(a, b)), dot(a, b))), 0},
            degrees(std::hypot(deviation, gauge.bendDeviation))};
}

double perimeterOf(const Points& points) {
    double sum = 0;
    for (std::size_t i = 0; i < points.size(); ++i) sum += norm(points[(i + 1) % points.size()] - points[i]);
    return sum;
}

Outline checkedOutline(const Points& points) {
    Outline outline = outlineOf(points);
    expect(!outline.crossesItself && outline.area > kLeastArea * square(perimeterOf(points)), "The outline",
           "it crosses itself, or encloses nothing", "Give its corners in their order around it.");
    return outline;
}

Reading readArea(const Gauge& gauge, const Points& points, const std::vector<double>& deviations) {
    const Outline outline = checkedOutline(points);
    const std::size_t count = points.size();
    double variance = 0;
    for (std::size_t i = 0; i < count; ++i)
        variance += square(deviations[i]) *
                    squaredNorm(points[(i + 1) % count] - points[(i + count - 1) % count]) / 4;
    Reading reading{{"area", outline.area, 2},
                    std::sqrt(variance),
                    {{"perimeter", perimeterOf(points)},
                     {"level", outline.area * std::abs(outline.planeFromModel.rotation(2, 2)), 2}}};
    if (const Heap heap = heapWithin(gauge.surface, outline); heap.coveredArea > kFullCover * outline.area)
        reading.details.push_back({"surface", heap.surfaceArea, 2});
    return reading;
}

Reading readHeap(const Gauge& gauge, const Points& points) {
    const Outline outline = checkedOutline(points);
    const Heap heap = heapWithin(meshOf(gauge), outline);
    const double cover = heap.coveredArea / outline.area, point = typicalDeviation(gauge, points);
    expect(cover > kLeastCover && cover < 1 / kLeastCover, "The volume",
           "the model is not one sheet across the outline",
           "Outline a heap or a pit on the ground. For a closed body or a room, measure the whole model.");
    // The unevenness is what those very points show, so it holds their deviation already.
    const double base = maxOf(point, outline.unevenness) / std::sqrt(double(points.size()));
    Reading reading{
        {"volume", heap.above - heap.below, 3},
        outline.area * std::hypot(base, kSharedDeviation * point, (1 - cover) * heap.height / kCoverage),
        {{"above", heap.above, 3}, {"below", heap.below, 3}, {"base", outline.area, 2}}};
    if (cover < kFullCover)
        reading.note = fmt::format(
            "The mesh lacks {:.1f} % of the outline, which counts as lying on the base.", 100 * (1 - cover));
    return reading;
}

Reading readBody(const Gauge& gauge, Kind kind) {
    constexpr std::size_t kSample = 100;
    const Body body = bodyOf(meshOf(gauge));
    Points sample;
    for (const Vec3f vertex : thinned(gauge.surface.positions, kSample))
        sample.push_back(vertex.as<double>());
    const double shift = kSharedDeviation * typicalDeviation(gauge, sample);
    // A sphere of this area gains the first term when it swells by the shift.
    if (kind == Kind::Area)
        return {{"area", body.area, 2}, shift * (4 * std::sqrt(kPi * body.area) + body.rimLength)};
    Reading reading{{"volume", body.volume, 3}, std::hypot(shift * body.area, body.lidDeviation)};
    if (body.openings > 0)
        reading.note =
            "The mesh is open: this is its volume with a lid on " + counted(body.openings, "opening") + '.';
    return reading;
}

Reading readSection(const Gauge& gauge, const Points& points, const std::vector<double>& deviations) {
    const Vec3d along = points[1] - points[0],
                other = points.size() == 2 ? Vec3d{0, 0, 1} : points[2] - points[0];
    expect(norm(cross(normalized(along), normalized(other))) > kLeastSine, "The section",
           "its points span no plane",
           "Give two that are not above each other, or three that form a triangle.");
    Reading reading{.section = sectionOf(meshOf(gauge), points)};
    expect(!reading.section.lines.empty(), "The section", "it misses the model", "Give points on the model.");
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const auto& line : reading.section.lines)
        for (const Vec2d point : line) low = minOf(low, point.y), high = maxOf(high, point.y);
    reading.amount = {"section", reading.section.length()};
    reading.details = {{"height", high - low}};
    // Each line's ends may slide, its corners are rounded over about an edge, and a full turn of it grows by
    // 2π times a shift.
    const double lines = double(reading.section.lines.size());
    reading.uncertainty = std::hypot(
        std::sqrt(lines * (2 * square(median(deviations)) + square(gauge.spacing() / 2))),
        2 * kPi * kSharedDeviation * typicalDeviation(gauge, points), finestLengthOf(reading.section));
    return reading;
}

Reading readPoint(const Gauge& gauge, Vec3d point, double deviation) {
    const double uncertainty =
        kCoverage * std::hypot(deviation, gauge.placeDeviation, gauge.lengthDeviation() * norm(point));
    const Vec3d at = gauge.map ? gauge.map->mapFromWorld(point) : point + gauge.origin;
    return {.amount = {"point"},
            .uncertainty = uncertainty,
            .coordinates = at,
            .text = fmt::format("{0:.{4}f}, {1:.{4}f}, {2:.{4}f} ± {3:.{4}f} {5}", at.x, at.y, at.z,
                                uncertainty, decimalsFor(uncertainty), gauge.isInMetres ? "m" : "units"),
            .note = gauge.system.empty()
                        ? ""
                        : "In " + (gauge.map ? gauge.map->system().withUnits() : gauge.system) + '.'};
}

Reading readAmount(const Gauge& gauge, Kind kind, const Points& points, double clicking) {
    const auto deviations = [&] { return deviationsOf(gauge, points, clicking); };
    Reading reading = points.empty()           ? readBody(gauge, kind)
                      : kind == Kind::Distance ? readDistance(points, deviations())
                      : kind == Kind::Angle    ? readAngle(gauge, points, deviations())
                      : kind == Kind::Area     ? readArea(gauge, points, deviations())
                      : kind == Kind::Volume   ? readHeap(gauge, points)
                                               : readSection(gauge, points, deviations());
    const auto& [name, value, power] = reading.amount;
    reading.uncertainty =
        kCoverage * std::hypot(reading.uncertainty, power * value * gauge.lengthDeviation());
    reading.text = power > 0 ? amountText(value, reading.uncertainty, power, gauge.isInMetres)
                             : fmt::format("{0:.{2}f} ± {1:.{2}f}°", value, reading.uncertainty,
                                           decimalsFor(reading.uncertainty));
    return reading;
}

}  // namespace

Kind kindNamed(const std::string& name) {
    if (const auto found = std::ranges::find(kKindNames, name); found != kKindNames.end())
        return Kind(found - kKindNames.begin());
    throw Error({.code = "usage",
                 .subject = name,
                 .cause = "there is no such measurement",
                 .remedy = "Give one of " + joined({kKindNames.begin(), kKindNames.end()}, ", ") + '.'});
}

bool takes(Kind kind, std::size_t pointCount) {
    constexpr std::size_t kFewest[] = {1, 2, 3, 3, 3, 2},
                          kMost[] = {1, kMostPoints, 3, kMostPoints, kMostPoints, 3};
    if (pointCount == 0) return kind == Kind::Area || kind == Kind::Volume;
    return pointCount >= kFewest[int(kind)] && pointCount <= kMost[int(kind)];
}

const char* pointsWanted(Kind kind) {
    constexpr const char* kSentences[] = {
        "One point.",
        "Two points, or more along a path.",
        "Three points, with the corner second.",
        "Three or more corners in their order, or none for the whole model.",
        "Three or more points around the foot, or none for the whole model.",
        "Two points for an upright cut, or three for any plane."};
    return kSentences[int(kind)];
}

std::string Reading::detailText(bool isInMetres) const {
    std::vector<std::string> parts;
    for (const auto& [name, value, power] : details)
        parts.push_back(name + ' ' +
                        (power == amount.power && uncertainty > 0
                             ? partText(value, amount.value, uncertainty, power, isInMetres)
                             : amountText(value, 0, power, isInMetres)));
    return joined(parts, " · ");
}

Reading read(const Gauge& gauge, Kind kind, const Points& points, double clicking) {
    expect(takes(kind, points.size()), kKindNames[int(kind)],
           "it cannot be measured from " + counted(points.size(), "point"), pointsWanted(kind));
    Reading reading = kind == Kind::Point
                          ? readPoint(gauge, points[0], deviationsOf(gauge, points, clicking)[0])
                          : readAmount(gauge, kind, points, clicking);
    if (gauge.isDoubtful)
        reading.note = trimmed("The model is doubtful, and may be off by more. " + reading.note);
    if (!gauge.isInMetres && kind != Kind::Angle)
        reading.note = trimmed("The model has no scale. " + reading.note);
    return reading;
}

const char* unitName(int power, bool isInMetres) {
    constexpr const char* kNames[] = {"deg", "m", "m2", "m3"};
    return isInMetres || power == 0 ? kNames[power] : "model";
}

}  // namespace maquette::measure
