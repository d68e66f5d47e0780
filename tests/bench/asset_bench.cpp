// Times each phase of an asset of a finished project: bench-asset auto|cpu|cuda PROJECT [FACES] [MAP_SIZE]
#include <fmt/core.h>

#include <map>

#include "app/backends.h"
#include "core/asset/asset.h"
#include "core/asset/options.h"
#include "core/base/stopwatch.h"
#include "core/io/image_file.h"
#include "core/io/model_file.h"
#include "core/pipeline/exports/mesh.h"
#include "core/project/project_file.h"

namespace maquette {
namespace {

void benchmark(Backend& backend, const Project& project, const AssetGoal& goal) {
    const Workspace workspace(project, std::make_shared<ResultStore>(project.folder, backend));
    const StageStatus* const source = furthestMeshStage(workspace);
    if (source == nullptr) throw Error({"stale", project.folder.string(), "it has no mesh", "Run it first."});
    const TexturedMesh model = meshOf(workspace, *source);
    std::map<std::string, double> seconds;
    Stopwatch stopwatch;
    const auto lap = [&](const std::string& phase) {
        backend.synchronize();
        seconds[phase] += std::exchange(stopwatch, Stopwatch()).seconds();
    };
    const std::vector<Image<Rgba8>> pages = decodePages(model);
    lap("decode");
    AssetSolver solver(backend, model.geometry, {model, pages}, goal);
    lap("tidy");
    while (!solver.finished()) lap(solver.step(Watch::None).phase);
    const BakedAsset baked = solver.takeResult();
    lap("fill");
    const std::size_t bytes = encodePng(baked.maps.normals.view()).size();
    lap("encode");
    fmt::print("{} to {} faces in {} charts; a normal map of {} bytes\n", model.geometry.faces.size(),
               baked.mesh.faces.size(), baked.charts, bytes);
    for (const auto& [phase, spent] : seconds) fmt::print("{:<10} {:.3f} s\n", phase, spent);
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    if (argc < 3) {
        fmt::print(stderr, "usage: bench-asset auto|cpu|cuda PROJECT [FACES] [MAP_SIZE]\n");
        return 2;
    }
    try {
        const auto chosen = maquette::chooseBackend(argv[1]);
        maquette::benchmark(*chosen.backend, maquette::loadProject(argv[2]),
                            {.faces = argc > 3 ? std::atoi(argv[3]) : maquette::AssetOptions().faces,
                             .mapSize = argc > 4 ? std::atoi(argv[4]) : 2048});
    } catch (const maquette::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
