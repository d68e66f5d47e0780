#include "core/measure/gauge.h"

#include <numbers>

#include "core/base/placed_photos.h"
#include "core/base/statistics.h"

namespace maquette::measure {
namespace {

/// A lens that is calibrated by the solve itself leaves a stretch that no residual shows, such as that of
/// pixels which are taken to be square and are not quite. Surveyed cameras show about this share.
constexpr double kUnseenStretch = 0.001;
/// The deviation of a place that is known to lie somewhere within one pixel: 1 / √12.
constexpr double kWithinAPixel = 0.29;
constexpr std::size_t kTiePointSample = 2000;

/// Its typical width there, among the photos whose frames hold the point or else among all; 0 without any.
double pixelAt(const SparseModel& cameras, Vec3d point) {
    std::vector<double> framed, all;
    for (const PhotoPose& photo : cameras.photos) {
        if (!photo.placed) continue;
        const Lensd& lens = cameras.lenses[photo.lens];
        const Vec3d inCamera = photo.cameraFromWorld * point;
        all.push_back(norm(inCamera) / lens.fx);
        if (!lens.faces(inCamera)) continue;
        const Vec2d pixel = lens.project(inCamera);
        if (minOf(pixel.x, pixel.y) >= 0 && pixel.x <= lens.width && pixel.y <= lens.height)
            framed.push_back(all.back());
    }
    return median(framed.empty() ? all : framed);
}

}  // namespace

void Gauge::judge(const SparseModel& solved) {
    std::vector<double> errors, ranges, angles;
    const std::vector<Vec3d> centres = placedCentresIn(solved);
    for (const TiePoint& point : thinned(solved.points, kTiePointSample)) {
        if (point.track.empty()) continue;
        const int photo = point.track.front().photo;
        errors.push_back(point.errorPx);
        ranges.push_back(norm(solved.photos[photo].cameraFromWorld * point.position));
        angles.push_back(point.errorPx / solved.lensOf(photo).fx);
    }

    bendDeviation = kUnseenStretch;
    if (!(median(ranges) > 0)) return;
    // At least two photos place each spot.
    spreadPx = median(errors) / std::numbers::sqrt2;
    // Errors add up at random along a capture, anew for each stretch that one photo takes in.
    const double stretches = radiusHolding(centres, medianPoint(centres), 0.9) / median(ranges);
    bendDeviation = std::hypot(kUnseenStretch, median(angles)) * std::sqrt(maxOf(stretches, 1.0));
}

double Gauge::deviationAt(Vec3d point) const {
    double pixel = pixelAt(cameras, point);
    if (pixel == 0) pixel = spacing();
    if (surface.deviations.empty()) return std::hypot(spreadPx * pixel, pixel);
    const auto nearest = std::ranges::min_element(
        surface.positions, {}, [at = point.as<float>()](Vec3f vertex) { return squaredNorm(vertex - at); });
    return std::hypot(spreadPx * pixel, surface.deviations[nearest - surface.positions.begin()]);
}

double Gauge::clickDeviationAt(Vec3d point, double onScreen) const {
    const double pixel = pixelAt(cameras, point);
    return maxOf(onScreen, kWithinAPixel * (pixel > 0 ? pixel : spacing()));
}

double Gauge::lengthDeviation() const {
    return std::hypot(scaleDeviation, bendDeviation);
}

double Gauge::spacing() const {
    constexpr std::size_t kSample = 31;
    const std::vector<Vec3f>& at = surface.positions;
    if (!surface.faces.empty())
        return quantile(thinned(surface.faces, kSample * kSample), 0.5,
                        [&](Vec3i face) { return norm(at[face.x] - at[face.y]); });
    return quantile(thinned(at, kSample), 0.5, [&](Vec3f point) {
        float least = HUGE_VALF;
        for (const Vec3f other : at)
            if (other != point) least = minOf(least, squaredNorm(other - point));
        return std::isfinite(least) ? std::sqrt(least) : 0;
    });
}

}  // namespace maquette::measure
