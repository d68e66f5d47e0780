#include "core/map/layout.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/map/point_kernels.h"

namespace maquette {
namespace {

constexpr std::size_t kSampleCount = 50'000;
/// A cell this many times the points' spacing holds two or three of them.
constexpr double kCellInSpacings = 1.55;
/// Smaller than a car, and large enough to reach the ground between tufts of grass.
constexpr double kCoarseCellM = 0.8;
constexpr double kFewestCoarseAcross = 128, kMostCoarseCells = 2.5e6;
/// A model without a scale is taken to be a flight at the usual height.
constexpr double kUsualHeightM = 60;

double twoDigits(double value) {
    return parseNumber(fmt::format("{:.1e}", value)).value_or(value);
}

/// Along each axis the range of all but the strays: points far beyond the rest, as on the horizon.
std::pair<Vec2d, Vec2d> extentOf(const std::vector<Vec3d>& places) {
    constexpr double kStrayShare = 0.002, kReach = 0.15, kMargin = 0.02;
    Vec2d low, high;
    for (int axis = 0; axis < 2; ++axis) {
        const auto at = [&](double share) {
            return quantile(places, share, [axis](Vec3d place) { return place[axis]; });
        };
        const double first = at(kStrayShare), last = at(1 - kStrayShare), length = last - first;
        low[axis] = maxOf(at(0), first - kReach * length) - kMargin * length;
        high[axis] = minOf(at(1), last + kReach * length) + kMargin * length;
    }
    return {low, high};
}

}  // namespace

CloudSample sampleOfCloud(Backend& backend, const DeviceCloud& cloud) {
    const std::size_t count = minOf(cloud.positions.size(), kSampleCount);
    Buffer<Vec3f> positions(backend, count), normals(backend, count);
    Buffer<float> footprints(backend, count);
    forEach(
        backend, int(count),
        maps::SampleCloud{cloud.positions, cloud.normals, cloud.footprints, positions, normals, footprints});
    return {positions.download(), normals.download(), footprints.download()};
}

double groundResolutionOf(const SparseModel& cameras, const std::vector<Vec3f>& points) {
    constexpr std::size_t kCameras = 64, kPoints = 10'000;
    const std::vector<Vec3f> few = thinned(points, kPoints);
    std::vector<double> ofCameras;
    for (const PhotoPose& pose : thinned(cameras.photos, kCameras)) {
        if (!pose.placed) continue;
        const Lensd& lens = cameras.lenses[pose.lens];
        std::vector<double> sizes;
        for (const Vec3f point : few) {
            const Vec3d seen = pose.cameraFromWorld * point.as<double>();
            if (!lens.faces(seen)) continue;
            const Vec2d flat = lens.flatten(seen);
            if (std::abs(flat.x) * lens.fx < lens.width / 2.0 &&
                std::abs(flat.y) * lens.fy < lens.height / 2.0)
                sizes.push_back((lens.isWide() ? norm(seen) : seen.z) / lens.fx);
        }
        if (!sizes.empty()) ofCameras.push_back(median(sizes));
    }
    return median(ofCameras);
}

void checkPixelSize(double pixelSize, Vec2d extent, double usefulCount) {
    // A large file is refused only if it is eight times finer than its inputs.
    constexpr double kLarge = 0x1p28, kMost = 0x1p37, kMostAcross = 0x1p24, kMostWaste = 64;
    const Vec2d size{std::ceil(extent.x / pixelSize), std::ceil(extent.y / pixelSize)};
    const double count = size.x * size.y, across = maxOf(size.x, size.y);
    const bool isTooFine =
        count > kMost || across > kMostAcross || count > maxOf(kLarge, kMostWaste * usefulCount);
    if (!isTooFine && across > 2) return;
    throw Error(
        {.code = "bad_setting",
         .subject = "map.pixel_size",
         .cause = fmt::format("at {:g} the map would have about {:.0f} × {:.0f} pixels", pixelSize, size.x,
                              size.y) +
                  (isTooFine ? fmt::format(", or {:.0f} GB", std::ceil(count * sizeof(Rgba8) / 1e9)) : ""),
         .remedy = isTooFine ? "Give a larger size, in metres, or 0 for the photos' own."
                             : "Give a smaller size, in metres, or 0 for the photos' own."});
}

bool looksDown(const SparseModel& cameras, const MapSheet& sheet) {
    constexpr double kLeastCosine = 0.8;
    std::vector<double> cosines;
    for (const PhotoPose& photo : cameras.photos)
        if (photo.placed)
            cosines.push_back(
                -normalized(sheet.sheetFromWorld.linear * photo.cameraFromWorld.rotation.rows[2]).z);
    return median(cosines) > kLeastCosine;
}

MapLayout layOutMap(const MapSheet& sheet, const CloudSample& sample, const SparseModel& cameras,
                    bool hasScale, const ElevationOptions& options) {
    std::vector<Vec3d> places;
    for (const Vec3f point : sample.positions) places.push_back(sheet.sheetFromWorld(point.as<double>()));
    auto [low, high] = extentOf(places);
    const double ground = quantile(places, 0.5, [](Vec3d place) { return place.z; });
    // Room for the orthophoto's margin.
    for (const PhotoPose& photo :
         looksDown(cameras, sheet) && low != high ? cameras.photos : std::vector<PhotoPose>()) {
        if (!photo.placed) continue;
        const Vec3d eye = sheet.sheetFromWorld(photo.cameraFromWorld.centre());
        const double reach = maxOf(eye.z - ground, 0.0) / 2;
        low = lowest(low, {eye.x - reach, eye.y - reach});
        high = highest(high, {eye.x + reach, eye.y + reach});
    }
    const Vec2d extent = high - low;
    const double scale = norm(sheet.sheetFromWorld.linear.rows[0]);  // Heights may have another unit.
    MapLayout layout{.sheet = sheet, .spacing = scale * median(sample.footprints)};
    if (!(layout.spacing > 0) || !(minOf(extent.x, extent.y) > 0))
        throw Error({.code = "no_map",
                     .subject = "elevation",
                     .cause = "the cloud covers no area",
                     .remedy = "Look at the cloud, and undo the crop or the erasing that has emptied it.",
                     .fault = Fault::Job});
    const double resolution = scale * groundResolutionOf(cameras, sample.positions);
    layout.groundResolution = resolution > 0 ? resolution : layout.spacing;
    if (!hasScale && resolution > 0) layout.metre = resolution * cameras.lenses.front().fx / kUsualHeightM;

    const double pixel = options.pixelSize > 0 ? options.pixelSize
                                               : twoDigits(layout.groundResolution / sheet.unit) * sheet.unit;
    checkPixelSize(pixel, extent, extent.x * extent.y / square(layout.groundResolution));
    layout.pixelsPerCell = maxOf(1, int(std::lround(kCellInSpacings * layout.spacing / pixel)));
    const double cell = pixel * layout.pixelsPerCell;
    const double coarse =
        maxOf(minOf(kCoarseCellM * layout.metre, maxOf(extent.x, extent.y) / kFewestCoarseAcross),
              maxOf(4 * layout.spacing, std::sqrt(extent.x * extent.y / kMostCoarseCells)));
    layout.cellsPerCoarse = maxOf(1, int(std::lround(coarse / cell)));

    // Pixels lie at multiples of their size on the map, so that the maps of two flights share them.
    const double step = cell / sheet.unit;
    const Vec3d onMap = sheet.mapOf({low.x, high.y, 0}) / step;
    const Vec3d corner = sheet.placeOf(Vec3d{std::floor(onMap.x), std::ceil(onMap.y), 0} * step);
    const auto cellsIn = [&](double length) {
        return int(std::ceil(length / cell / layout.cellsPerCoarse)) * layout.cellsPerCoarse;
    };
    layout.cells = {{corner.x, corner.y}, cell, cellsIn(high.x - corner.x), cellsIn(corner.y - low.y)};
    return layout;
}

bool isInsideOut(const CloudSample& sample, Vec3d up) {
    constexpr double kLevel = 0.9, kLeastShare = 0.05;
    const auto heightOf = [up](Vec3f point) { return dot(point.as<double>(), up); };
    const double middle = quantile(sample.positions, 0.5, heightOf);
    double rises = 0;
    for (std::size_t i = 0; i < sample.positions.size(); ++i)
        if (heightOf(sample.positions[i]) <= middle && std::abs(heightOf(sample.normals[i])) > kLevel)
            rises += heightOf(sample.normals[i]);
    return rises < -kLeastShare * double(sample.positions.size());
}

Similarity planeFrame(Vec3d point, Vec3d normal, Vec3d up) {
    const Vec3d z = normalized(normal), x = normalized(cross(up, z));
    const Mat3d rotation{{x, cross(z, x), z}};
    return {1, rotation, {0, 0, -dot(z, point)}};
}

std::optional<Similarity> facadeFrame(const CloudSample& sample, Vec3d up) {
    constexpr std::size_t kGuesses = 200, kVoters = 4000;
    constexpr double kSameWay = 0.95, kMostLean = 0.5, kInFootprints = 8;
    struct Point {
        Vec3d position, normal;
    };
    std::vector<Point> walls;
    for (std::size_t i = 0; i < sample.positions.size(); ++i)
        if (const Vec3d normal = sample.normals[i].as<double>(); std::abs(dot(normal, up)) < kMostLean)
            walls.push_back({sample.positions[i].as<double>(), normalized(normal - up * dot(normal, up))});
    if (walls.size() <= sample.positions.size() / 20) return {};
    walls = thinned(walls, kVoters);
    const double thickness = kInFootprints * median(sample.footprints);
    const auto pointsOn = [&](const Point& plane) {
        std::vector<Vec3d> points;
        for (const Point& point : walls)
            if (dot(point.normal, plane.normal) > kSameWay &&
                std::abs(dot(point.position - plane.position, plane.normal)) < thickness)
                points.push_back(point.position);
        return points;
    };
    // The line that fits the points, seen from above, is more exact than any of their normals.
    const auto fitted = [&](const Point& plane) {
        const std::vector<Vec3d> points = pointsOn(plane);
        const Vec3d along = cross(up, plane.normal);
        Vec3d middle;
        for (const Vec3d point : points) middle += point / double(points.size());
        double spread = 0, lean = 0;
        for (const Vec3d point : points) {
            spread += square(dot(point - middle, along));
            lean += dot(point - middle, along) * dot(point - middle, plane.normal);
        }
        return spread > 0 ? Point{middle, normalized(plane.normal - along * (lean / spread))} : plane;
    };
    Point best = walls.front();
    std::size_t most = 0;
    for (const Point& guess : thinned(walls, kGuesses)) {
        const Point plane = fitted(fitted(guess));
        if (const std::size_t count = pointsOn(plane).size(); count > most)
            std::tie(best, most) = std::pair(plane, count);
    }
    return planeFrame(best.position, best.normal, up);
}

}  // namespace maquette
