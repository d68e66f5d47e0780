#include "core/pipeline/bounds.h"

#include "core/pipeline/frames.h"
#include "core/pipeline/graph/ports.h"
#include "core/proximity/even_samples.h"

namespace maquette {
namespace {

/// A cloud may hold gigabytes, so it is bounded where it lies.
std::optional<ModelBounds> boundsAround(const Workspace& workspace, const Buffer<Vec3f>& positions,
                                        const char* name) {
    if (positions.empty()) return {};
    const Similarity frame = uprightExportFromWorld(workspace);
    const auto [low, high] = proximity::extentOf(*positions.backend(), positions, frame.rotation.as<float>());
    return ModelBounds{frame.translation + low.as<double>() * frame.scale,
                       frame.translation + high.as<double>() * frame.scale, name};
}

}  // namespace

std::optional<ModelBounds> boundsOf(const Workspace& workspace) try {
    const Reader results = workspace.results();
    Backend& backend = workspace.store().backend();
    for (const StageStatus& status : std::vector(workspace.stages().rbegin(), workspace.stages().rend()))
        if (status.manifest && status.stage->makes(kTexturedMesh))
            return boundsAround(workspace, {backend, results.read(kTexturedMesh)->geometry.positions},
                                "mesh");
        else if (status.manifest && status.stage->makes(kMesh))
            return boundsAround(workspace, workspace.resultsAt(status.name).read(kMesh)->positions, "mesh");
    if (const auto cloud = results.read(kCloud)) return boundsAround(workspace, cloud->positions, "cloud");
    std::vector<Vec3f> positions;
    if (const auto model = posesOf(workspace))
        for (const TiePoint& point : model->points) positions.push_back(point.position.as<float>());
    return boundsAround(workspace, {backend, positions}, "points");
} catch (const Error&) {
    return {};  // A damaged result or a lost edit is reported by whatever needs it.
}

}  // namespace maquette
