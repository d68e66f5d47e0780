#include "core/pipeline/exports/mesh.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/model_file.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/coordinates.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/surface/mesh_health.h"

namespace maquette {
namespace {

const StageStatus& sourceOf(const Workspace& workspace) {
    const StageStatus* const furthest = furthestMeshStage(workspace);
    return furthest != nullptr ? *furthest : workspace.stage("mesh");
}

std::string lastMeshStage(const Graph& graph) {
    return std::find_if(graph.nodes.rbegin(), graph.nodes.rend(),
                        [](const Node& node) { return makesMesh(node.stage); })
        ->name;
}

std::optional<Parts> partsOf(const Project& project, const std::filesystem::path& path) {
    if (extensionOf(path) != ".obj") return {};
    Parts parts = recordedFile(path);
    if (!anyHas(capturesOf(project), &CaptureKind::views)) return parts;
    const std::string stem = companionFiles(path, 1).front().stem();
    parts.claims = {stem + ".mtl", stem + "_texture[0-9].jpg", stem + "_texture[0-9][0-9].jpg"};
    return parts;
}

/// An STL is meant for a printer, which needs one closed piece.
std::vector<Warning> solidityOf(const Geometry& mesh, const std::filesystem::path& path) {
    if (extensionOf(path) != ".stl") return {};
    const MeshHealth health = meshHealth(mesh);
    if (health.borderEdges == 0 && health.pieces == 1) return {};
    return {
        {"not_solid", fmt::format("{} has {} and {}, so it is not one solid. To print it, export the solid "
                                  "instead (--solid).",
                                  path.filename().string(), counted(health.borderEdges, "open edge"),
                                  counted(health.pieces, "piece"))}};
}

/// An STL names no unit, and slicers take it for the millimetre.
std::vector<Warning> unitOf(const ExportJob& job) {
    if (extensionOf(job.path) != ".stl" || job.unit) return {};
    if (!isInMetres(job.workspace)) return {noScaleWarning(job.path)};
    return {
        {"stl_in_metres", job.path.filename().string() +
                              " is in metres, which a slicer shows 1,000 times too small. Give the unit mm "
                              "(--unit mm), or export the solid."}};
}

void writeFurthestMesh(const ExportJob& job) {
    const StageStatus& source = sourceOf(job.workspace);
    TexturedMesh mesh = withinBoundary(job, meshOf(job.workspace, source));
    placeForExport(job, mesh.geometry, isGltf(job.path) ? UpAxis::Y : job.up);
    job.warn(writeModel(job.path, mesh));
    job.warn(solidityOf(mesh.geometry, job.path));
    job.warn(unitOf(job));
    if (const std::string last = lastMeshStage(job.workspace.graph()); source.name != last)
        job.warn({{"unfinished_mesh",
                   fmt::format("{} is the result of the stage {}. Run the project to its end for that of {}.",
                               job.path.filename().string(), source.name, last)}});
}

}  // namespace

bool makesMesh(const Stage& stage) {
    return stage.makes(kMesh) || stage.makes(kTexturedMesh);
}

const StageStatus* furthestMeshStage(const Workspace& workspace) {
    const StageStatus* furthest = nullptr;
    for (const StageStatus& status : workspace.stages())
        if (status.manifest && makesMesh(*status.stage)) furthest = &status;
    return furthest;
}

TexturedMesh meshOf(const Workspace& workspace, const StageStatus& status) {
    const Reader results = workspace.resultsAt(status.name);
    return status.stage->makes(kTexturedMesh) ? *results.read(kTexturedMesh)
                                              : TexturedMesh{download(*results.read(kMesh))};
}

Warning noScaleWarning(const std::filesystem::path& path) {
    return {"no_scale", path.filename().string() +
                            " has no true size, since the model has no scale. Set one, with Scale or "
                            "\"maquette edit PROJECT scale\"."};
}

Export meshExport() {
    return {.name = "mesh",
            .title = "Mesh",
            .help = "The mesh, as GLB or OBJ with its texture, or as PLY or STL",
            .suffix = ".glb",
            .formats = {"GLB", "OBJ", "PLY", "STL"},
            .target = lastMeshStage,
            .source = sourceOf,
            .parts = partsOf,
            .check = [](const Project&, const std::filesystem::path& path,
                        const Export::Paths&) { checkModelOutput(path); },
            .write = writeFurthestMesh,
            .takesCoordinates = true};
}

}  // namespace maquette
