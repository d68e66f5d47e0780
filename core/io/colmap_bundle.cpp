#include "core/io/colmap_bundle.h"

#include "core/io/colmap_cameras.h"

namespace maquette {

BundleProblem bundleProblemOf(const ColmapModel& model, LensFreedom wanted) {
    BundleProblem problem;
    for (const ColmapModel::Camera& camera : model.cameras) {
        const ColmapCameraType& type = *colmapCameraType(camera.type);
        LensFreedom free = wanted;
        free.aspect &= type.has('y');
        free.k2 &= type.has('2');
        free.higher &= type.has('3') || type.has('p');
        problem.lenses.push_back({camera.lens, free});
    }
    for (const ColmapModel::Image& image : model.images)
        problem.cameras.push_back({image.cameraFromWorld, image.camera});
    for (const ColmapModel::Point& point : model.points) {
        for (const auto [image, keypoint] : point.track)
            problem.observations.push_back(
                {image, int(problem.points.size()), model.images[image].keypoints[keypoint].pixel});
        problem.points.push_back(point.position);
    }
    return problem;
}

void takeSolution(const BundleProblem& problem, ColmapModel& model) {
    for (std::size_t i = 0; i < model.cameras.size(); ++i) model.cameras[i].lens = problem.lenses[i].lens;
    for (std::size_t i = 0; i < model.images.size(); ++i)
        model.images[i].cameraFromWorld = problem.cameras[i].cameraFromWorld;
    for (std::size_t i = 0; i < model.points.size(); ++i) {
        ColmapModel::Point& point = model.points[i];
        point.position = problem.points[i];
        point.errorPx = 0;
        for (const auto [index, keypoint] : point.track) {
            const ColmapModel::Image& image = model.images[index];
            const Vec2d residual = model.cameras[image.camera].lens.residual(
                image.cameraFromWorld * point.position, image.keypoints[keypoint].pixel);
            point.errorPx += norm(residual) / double(point.track.size());
        }
    }
}

}  // namespace maquette
