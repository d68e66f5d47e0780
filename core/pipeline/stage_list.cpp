#include "core/base/error.h"
#include "core/pipeline/graph/graph.h"

namespace maquette {

Graph stagesOf(const Project& project) {
    static const std::vector<StageMaker> ofProject{
        MAQUETTE_STAGE(registerStage),
        MAQUETTE_STAGE(cloudStage),
        MAQUETTE_STAGE(meshStage),
        MAQUETTE_STAGE(refineStage),
        MAQUETTE_STAGE(simplifyStage),
        MAQUETTE_STAGE(textureStage),
        // Those on request follow.
        MAQUETTE_STAGE(solidStage),
        MAQUETTE_STAGE(assetStage),
        MAQUETTE_STAGE(elevationStage),
        MAQUETTE_STAGE(orthoStage),
        MAQUETTE_STAGE(splatsStage),
    };
    Graph graph{capturesOf(project)};
    const auto add = [&](const std::vector<StageMaker>& makers, int capture) {
        for (const StageMaker make : makers) {
            Stage stage = make({project, graph.captures});
            require((stage.scope == Scope::Project || stage.scope == Scope::Tile) == (capture == kNone),
                    "a stage is listed within its scope");
            if (stage.presence != Presence::Absent) graph.nodes.push_back({std::move(stage), capture});
        }
    };
    for (int capture = 0; capture < int(graph.captures.size()); ++capture)
        add(graph.captures[capture].kind->stages, capture);
    add(ofProject, kNone);
    return graph;
}

}  // namespace maquette
