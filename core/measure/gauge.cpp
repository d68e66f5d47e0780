#include "core/measure/gauge.h"

#include "core/base/statistics.h"

namespace maquette::measure {
namespace {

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

double typicalSpacing(const Geometry& surface) {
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

}  // namespace

double Gauge::deviationAt(Vec3d point) const {
    double pixel = pixelAt(cameras, point);
    if (pixel == 0) pixel = typicalSpacing(surface);
    if (surface.deviations.empty()) return std::hypot(pixel / 2, pixel);
    const auto nearest = std::ranges::min_element(
        surface.positions, {}, [at = point.as<float>()](Vec3f vertex) { return squaredNorm(vertex - at); });
    return std::hypot(pixel / 2, surface.deviations[nearest - surface.positions.begin()]);
}

double Gauge::lengthDeviation() const {
    std::vector<double> angles;
    for (const PhotoPose& photo : cameras.photos)
        if (photo.placed) angles.push_back(1 / cameras.lenses[photo.lens].fx);
    return std::hypot(scaleDeviation, median(angles));
}

}  // namespace maquette::measure
