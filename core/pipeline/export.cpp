#include "core/pipeline/export.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/model_file.h"
#include "core/pipeline/camera_extras.h"
#include "core/pipeline/exports/dataset.h"
#include "core/pipeline/exports/furthest.h"
#include "core/pipeline/exports/report.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/recording.h"
#include "core/pipeline/stages/scans.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// The files that the request names, or that follow from its names alone.
std::vector<fs::path> filesOf(const ExportRequest& request) {
    std::vector<fs::path> files{request.cloud, request.mesh, request.trajectory, request.poses,
                                request.report};
    if (!request.cameras.empty())
        for (const char* name : {"cameras.bin", "images.bin", "points3D.bin", "rigs.bin", "frames.bin"})
            files.push_back(request.cameras / name);
    return files;
}

void checkCloudOutput(const fs::path& path) {
    const std::string extension = extensionOf(path);
    if (extension == ".ply" || extension == ".las" || extension == ".xyz" || extension == ".obj") return;
    throw Error({.code = "unknown_format",
                 .subject = path.string(),
                 .cause = "a cloud cannot be written in this format",
                 .remedy = "End the name with .ply, .las or .xyz."});
}

void requireDone(const Workspace& workspace, const std::string& stageName, const fs::path& target) {
    const StageState state = workspace.stage(stageName).state;
    if (target.empty() || state == StageState::Done) return;
    if (state == StageState::Skipped)
        throw Error(
            {.code = "skipped",
             .subject = target.string(),
             .cause = "the stage " + stageName + " is skipped, since the project has a mesh of your own",
             .remedy = "Disable that mesh, and run the project."});
    throw Error({.code = "stale",
                 .subject = target.string(),
                 .cause = "the stage " + stageName +
                          (state == StageState::Stale ? " is stale, since the project has changed"
                                                      : " has not finished"),
                 .remedy = "Run the project with \"maquette run\", then export.",
                 .fault = Fault::Job});
}

void requireResults(const Workspace& workspace, const ExportRequest& request) {
    for (const fs::path& target : {request.cameras, request.trajectory, request.poses, request.dataset})
        requireDone(workspace, posesStageOf(workspace.project().kind), target);
    requireDone(workspace, "cloud", request.cloud);
    if (furthestMeshStage(workspace) == nullptr) requireDone(workspace, "mesh", request.mesh);
    // A report also explains a run that failed.
    const StageStatus& first = *std::ranges::find_if(
        workspace.stages(), [](const StageStatus& status) { return status.state != StageState::Skipped; });
    if (first.state != StageState::Failed) requireDone(workspace, first.stage->name, request.report);
}

Similarity exportFromWorld(const Workspace& workspace, UpAxis up) {
    const Mat3d yUpFromZUp{{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
    return Similarity{.rotation = up == UpAxis::Y ? yUpFromZUp : Mat3d::identity()} *
           Similarity{.translation = scanOriginOf(workspace)} * modelFromWorld(workspace);
}

void exportCameras(const Workspace& workspace, const fs::path& folder, const Similarity& frame) {
    SparseModel model = *solvedPoses(workspace);
    transform(model, frame);
    std::vector<std::string> names;
    for (const Photo& photo : workspace.photos()) names.push_back(photo.name);
    writeColmap(folder, model, names);
    writeOtherParts(workspace, folder);
}

std::vector<Warning> exportCloud(const Workspace& workspace, const fs::path& path, const Similarity& frame) {
    Geometry cloud = download(*workspace.result<DeviceCloud>("cloud"));
    if (writeOnMap(workspace, path, cloud)) return {};
    transform(cloud, frame);
    return writeGeometry(path, cloud);
}

std::vector<Warning> exportMesh(const Workspace& workspace, const ExportRequest& request) {
    const StageStatus& source = *furthestMeshStage(workspace);
    TexturedMesh mesh = meshOf(workspace, source);
    std::vector<fs::path> files = filesOf(request);
    for (const fs::path& companion : companionFiles(request.mesh, mesh.pages.size()))
        files.push_back(companion);
    checkFileTargets(workspace.project(), files);

    transform(mesh.geometry, exportFromWorld(workspace, isGltf(request.mesh) ? UpAxis::Y : request.up));
    std::vector<Warning> warnings = writeModel(request.mesh, mesh);
    if (const StageStatus& last = workspace.stages().back(); &source != &last)
        warnings.push_back(
            {"unfinished_mesh",
             fmt::format("{} is the result of the stage {}. Run the project to its end for that of {}.",
                         request.mesh.filename().string(), source.stage->name, last.stage->name)});
    return warnings;
}

}  // namespace

void checkExport(const Project& project, const ExportRequest& request) {
    checkFolderTarget(request.cameras);
    checkFileTargets(project, filesOf(request));
    if (!request.cloud.empty()) checkCloudOutput(request.cloud);
    if (!request.mesh.empty()) checkModelOutput(request.mesh);
    if (!request.dataset.empty()) checkDataset(project, request.dataset, filesOf(request));
}

std::vector<Warning> exportResults(const Workspace& workspace, const ExportRequest& request,
                                   JobControl* control) {
    checkExport(workspace.project(), request);
    requireResults(workspace, request);

    // The mesh comes first, since its pages' names can be checked only once it is loaded.
    std::vector<Warning> warnings =
        request.mesh.empty() ? std::vector<Warning>{} : exportMesh(workspace, request);
    const Similarity frame = exportFromWorld(workspace, request.up);
    if (!request.cameras.empty()) exportCameras(workspace, request.cameras, frame);
    if (!request.poses.empty()) exportScanPoses(workspace, request.poses, frame);
    if (!request.trajectory.empty()) exportTrajectory(workspace, request.trajectory, frame);
    if (!request.cloud.empty())
        for (const Warning& warning : exportCloud(workspace, request.cloud, frame))
            warnings.push_back(warning);
    if (!request.report.empty()) writeFile(request.report, reportOf(workspace));
    if (!request.dataset.empty())
        writeDataset(workspace, request.dataset, frame, [&](float progress) {
            if (control == nullptr) return;
            control->report("data set", progress);
            control->checkpoint();
        });
    return warnings;
}

}  // namespace maquette
