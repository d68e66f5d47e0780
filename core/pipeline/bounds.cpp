#include "core/pipeline/bounds.h"

#include "core/pipeline/frames.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {
namespace {

std::pair<std::vector<Vec3f>, const char*> furthestPositions(const Workspace& workspace) {
    const Reader results = workspace.results();
    for (const StageStatus& status : std::vector(workspace.stages().rbegin(), workspace.stages().rend()))
        if (status.manifest && status.stage->makes(kTexturedMesh))
            return {results.read(kTexturedMesh)->geometry.positions, "mesh"};
        else if (status.manifest && status.stage->makes(kMesh))
            return {workspace.resultsAt(status.name).read(kMesh)->positions.download(), "mesh"};
    if (const auto cloud = results.read(kCloud)) return {cloud->positions.download(), "cloud"};
    std::vector<Vec3f> positions;
    if (const auto model = posesOf(workspace))
        for (const TiePoint& point : model->points) positions.push_back(point.position.as<float>());
    return {positions, "points"};
}

}  // namespace

std::optional<ModelBounds> boundsOf(const Workspace& workspace) try {
    const auto [positions, name] = furthestPositions(workspace);
    if (positions.empty()) return {};
    const Similarity frame = uprightExportFromWorld(workspace);
    const Vec3d first = frame * positions.front().as<double>();
    ModelBounds bounds{first, first, name};
    for (const Vec3f position : positions) {
        const Vec3d at = frame * position.as<double>();
        bounds.lowest = lowest(bounds.lowest, at);
        bounds.highest = highest(bounds.highest, at);
    }
    return bounds;
} catch (const Error&) {
    return {};  // A damaged result or a lost edit is reported by whatever needs it.
}

}  // namespace maquette
