#include "core/refine/survey.h"

#include <algorithm>
#include <numeric>

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/raster/raster.h"
#include "core/surface/fit.h"

namespace maquette::refine {
namespace {

constexpr int kGlanceSide = 200;  ///< Small, since the maps of all photos are held at once.
/// A neighbour must be worth this share of the best one.
constexpr float kLeastWorth = 0.1f;

}  // namespace

Survey::Survey(const WorkMesh& mesh, const std::vector<RefinePhoto>& photos) {
    std::vector<Glance> glances;
    for (const RefinePhoto& photo : photos) {
        const Pinhole camera = surface::glanceOf(photo.camera, kGlanceSide);
        maps_.push_back(
            rasterise(mesh.backend(), mesh.positions, mesh.faces, camera, photo.cameraFromWorld).depth);
        glances.push_back({maps_.back().view(), photo.cameraFromWorld.centre(), photo.camera.fx});
    }
    glances_ = {mesh.backend(), glances};
}

Neighbours Survey::chooseNeighbours(int count) const {
    const int photos = glances_.count();
    DeviceImage<float> rated(*glances_.backend(), photos, photos);
    forEachPixel(*glances_.backend(), photos, photos, RatePairs{glances_, rated.view()});
    const Image<float> worths = rated.download();
    Neighbours neighbours;
    for (int photo = 0; photo < photos; ++photo) {
        std::vector<int> others(photos);
        std::iota(others.begin(), others.end(), 0);
        std::ranges::partial_sort(others, others.begin() + minOf(count, photos), {},
                                  [&](int other) { return std::pair(-worths(other, photo), other); });
        const float least = kLeastWorth * worths(others.front(), photo);
        others.resize(minOf(count, photos));
        std::erase_if(others, [&](int other) { return worths(other, photo) <= least; });
        neighbours.push_back(others);
    }
    return neighbours;
}

void Survey::measurePixels(WorkMesh& mesh) const {
    forEach(mesh.backend(), mesh.vertexCount(),
            MeasurePixels{glances_, mesh.positions, mesh.traits, mostDeviationPx_});
}

void Survey::boundDoubt(WorkMesh& mesh) {
    constexpr std::size_t kRuns = 64, kRunLength = 32;
    constexpr float kMostOverUsual = 2.5f;
    const std::size_t count = mesh.traits.size();
    std::vector<float> deviationsPx;
    for (std::size_t first = 0; first < count; first += maxOf(count / kRuns, kRunLength))
        for (const Trait& trait : mesh.traits.download(first, minOf(kRunLength, count - first)))
            deviationsPx.push_back(std::abs(trait.deviation) / trait.pixel);
    mostDeviationPx_ = kMostOverUsual * median(std::move(deviationsPx));
    measurePixels(mesh);
}

}  // namespace maquette::refine
