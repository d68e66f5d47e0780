#pragma once

#include "core/matching/match_solver.h"
#include "core/refine/refine.h"
#include "core/surface/surface.h"
#include "core/texture/simplify.h"

// Solvers run to their end.
namespace maquette::test {

inline std::vector<PhotoPair> matchPhotos(Backend& backend, const std::vector<MatchPhoto>& photos,
                                          const MatchOptions& options = {}) {
    MatchSolver solver(backend, photos, options);
    solver.runToEnd();
    return solver.takePairs();
}

inline DeviceMesh meshFromCloud(Backend& backend, const DeviceCloud& cloud,
                                const std::vector<DepthView>& views, const SurfaceOptions& options = {}) {
    SurfaceSolver solver(backend, cloud, views, options);
    solver.runToEnd();
    return solver.takeMesh();
}

inline DeviceMesh refineMesh(Backend& backend, const DeviceMesh& mesh, std::vector<RefinePhoto> photos,
                             const RefineOptions& options = {}) {
    RefineSolver solver(backend, mesh, std::move(photos), options);
    solver.runToEnd();
    return solver.takeMesh();
}

inline DeviceMesh simplified(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options) {
    SimplifySolver solver(backend, mesh, options);
    solver.runToEnd();
    return solver.mesh();
}

}  // namespace maquette::test
