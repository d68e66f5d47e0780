#include "core/base/placed_photos.h"

namespace maquette {

std::vector<int> placedIn(const SparseModel& model) {
    std::vector<int> placed;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (model.photos[photo].placed) placed.push_back(photo);
    return placed;
}

std::vector<Vec3d> placedCentresIn(const SparseModel& model) {
    std::vector<Vec3d> centres;
    for (const int photo : placedIn(model)) centres.push_back(model.photos[photo].cameraFromWorld.centre());
    return centres;
}

SparseModel withOnly(SparseModel model, const std::vector<int>& photos) {
    for (PhotoPose& photo : model.photos) photo.placed = false;
    for (const int photo : photos) model.photos[photo].placed = true;
    for (TiePoint& point : model.points)
        std::erase_if(point.track, [&](const Observation& seen) { return !model.photos[seen.photo].placed; });
    std::erase_if(model.points, [](const TiePoint& point) { return point.track.size() < 2; });
    return model;
}

}  // namespace maquette
