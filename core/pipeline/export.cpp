#include "core/pipeline/export.h"

#include "core/io/colmap.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/recording.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

void checkTarget(const Project& project, const fs::path& path) {
    if (path.empty()) return;
    std::error_code ignored;
    for (const Input& input : project.inputs)
        if (fs::equivalent(input.path, path, ignored))
            throw Error({.code = "bad_output",
                         .subject = path.string(),
                         .cause = "it is one of the project's inputs",
                         .remedy = "Choose another name."});
    if (fs::is_directory(path, ignored))
        throw Error({.code = "bad_output",
                     .subject = path.string(),
                     .cause = "it is a folder",
                     .remedy = "Name a file."});
    checkGeometryOutput(path);
}

void requireDone(const Workspace& workspace, const std::string& stageName, const fs::path& target) {
    const StageState state = workspace.stage(stageName).state;
    if (target.empty() || state == StageState::Done) return;
    throw Error({.code = "stale",
                 .subject = target.string(),
                 .cause = "the stage " + stageName +
                          (state == StageState::Stale ? " is stale, since the project has changed"
                                                      : " has not finished"),
                 .remedy = "Run the project with \"maquette run\", then export.",
                 .fault = Fault::Job});
}

void writeMoved(const fs::path& path, Geometry geometry, const Similarity& exportFromWorld) {
    transform(geometry, exportFromWorld);
    writeGeometry(path, geometry);
}

}  // namespace

void checkExport(const Project& project, const ExportRequest& request) {
    checkTarget(project, request.cloud);
    checkTarget(project, request.mesh);
    if (!request.mesh.empty() &&
        fs::absolute(request.mesh).lexically_normal() ==
            fs::absolute(request.cloud.empty() ? "/" : request.cloud).lexically_normal())
        throw Error({.code = "bad_output",
                     .subject = request.mesh.string(),
                     .cause = "it is named for both the cloud and the mesh",
                     .remedy = "Give each its own file."});
}

void exportResults(const Workspace& workspace, const ExportRequest& request) {
    checkExport(workspace.project(), request);
    requireDone(workspace, posesStageOf(workspace.project().kind), request.cameras);
    requireDone(workspace, posesStageOf(workspace.project().kind), request.trajectory);
    requireDone(workspace, "cloud", request.cloud);
    requireDone(workspace, "mesh", request.mesh);

    const Mat3d yUpFromZUp{{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
    const Similarity frame =
        Similarity{.rotation = request.up == UpAxis::Y ? yUpFromZUp : Mat3d::identity()} *
        modelFromWorld(workspace);
    if (!request.cameras.empty()) {
        SparseModel model = *solvedPoses(workspace);
        transform(model, frame);
        std::vector<std::string> names;
        for (const Photo& photo : workspace.photos()) names.push_back(photo.name);
        writeColmap(request.cameras, model, names);
    }
    if (!request.trajectory.empty()) exportTrajectory(workspace, request.trajectory, frame);
    if (!request.cloud.empty())
        writeMoved(request.cloud, download(*workspace.result<DeviceCloud>("cloud")), frame);
    if (!request.mesh.empty())
        writeMoved(request.mesh, download(*workspace.result<DeviceMesh>("mesh")), frame);
}

}  // namespace maquette
