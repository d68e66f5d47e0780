#include "core/sfm/known_poses.h"

#include "core/sfm/triangulation.h"

namespace maquette {

std::vector<TiePoint> triangulateKnownPoses(const SparseModel& cameras, const SfmInput& input) {
    sfm::Scene scene = sfm::emptyScene(input);
    scene.lenses = cameras.lenses;
    scene.photos = cameras.photos;
    sfm::triangulate(scene, {});
    return sfm::sparseModelOf(scene, input).points;
}

}  // namespace maquette
