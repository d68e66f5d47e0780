#include "core/geo/intersection.h"

#include "core/base/launch.h"

namespace maquette::geo {

namespace {

struct WorldRay {
    Vec3d eye, direction;
};

/// `rays` is working memory.
std::optional<Vec3d> intersect(const SparseModel& model, const std::vector<Observation>& track,
                               std::vector<WorldRay>& rays) {
    rays.clear();
    for (const Observation& seen : track) {
        const Rigid3d& pose = model.photos[seen.photo].cameraFromWorld;
        const Lensd& lens = model.lensOf(seen.photo);
        const Vec2d pixel = seen.pixel.as<double>();
        rays.push_back(
            {lens.travels ? inverse(pose) * lens.eyeAt(pixel.y) : pose.centre(),
             transposedTimes(pose.rotation, lens.travels ? lens.stillBearing(pixel) : lens.bearing(pixel))});
    }
    std::optional<Vec3d> position;
    // The first round treats all rays alike; the second knows how far each one runs.
    for (int round = 0; round < 2; ++round) {
        Mat3d normal;
        Vec3d right;
        for (std::size_t i = 0; i < track.size(); ++i) {
            const Rigid3d& pose = model.photos[track[i].photo].cameraFromWorld;
            const auto [eye, ray] = rays[i];
            if (position && !(model.lensOf(track[i].photo).faces(pose * *position) &&
                              dot(ray, *position - pose.centre()) > 0))
                return {};
            const double weight = position ? 1 / squaredNorm(*position - pose.centre()) : 1;
            const Mat3d across = (Mat3d::identity() - outer(ray, ray)) * weight;
            normal = normal + across;
            right += across * eye;
        }
        if (!(determinant(normal) > 1e-9 * trace(normal) * square(trace(normal)))) return {};
        position = inverse(normal) * right;
    }
    return position;
}

}  // namespace

std::optional<Vec3d> intersect(const SparseModel& model, const std::vector<Observation>& track) {
    std::vector<WorldRay> rays;
    return intersect(model, track, rays);
}

double errorPx(const SparseModel& model, const Observation& observation, Vec3d position) {
    const Vec3d inCamera = model.photos[observation.photo].cameraFromWorld * position;
    return norm(model.lensOf(observation.photo).residual(inCamera, observation.pixel.as<double>()));
}

void intersectAll(SparseModel& model) {
    parallelRanges(model.points.size(), 1024, [&](std::size_t begin, std::size_t end) {
        std::vector<WorldRay> rays;
        vectorised([&] {
            for (std::size_t index = begin; index < end; ++index) {
                TiePoint& point = model.points[index];
                point.position = intersect(model, point.track, rays).value_or(point.position);
                double sum = 0;
                for (const Observation& seen : point.track) sum += errorPx(model, seen, point.position);
                point.errorPx = float(sum / double(point.track.size()));
            }
        });
    });
}

}  // namespace maquette::geo
