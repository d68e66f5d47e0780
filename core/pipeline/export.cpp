#include "core/pipeline/export.h"

#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"

namespace maquette {
namespace {

std::vector<std::pair<const Export*, std::filesystem::path>> wantedBy(const ExportRequest& request) {
    std::vector<std::pair<const Export*, std::filesystem::path>> wanted;
    for (const Export& one : allExports())
        if (request.paths.contains(one.name)) wanted.emplace_back(&one, request.paths.at(one.name));
    require(wanted.size() == request.paths.size(), "a request names only known exports");
    return wanted;
}

[[noreturn]] void refuseUnready(const StageStatus& status, const std::filesystem::path& path) {
    if (status.state == StageState::Skipped)
        throw Error(
            {.code = "skipped",
             .subject = path.string(),
             .cause = "the stage " + status.name + " is skipped, since the project has a mesh of your own",
             .remedy = "Disable that mesh, and run the project."});
    throw Error({.code = "stale",
                 .subject = path.string(),
                 .cause = "the stage " + status.name +
                          (status.state == StageState::Stale ? " is stale, since the project has changed"
                                                             : " has not finished"),
                 .remedy = "Run the project with \"maquette run\", or export with --run.",
                 .fault = Fault::Job});
}

}  // namespace

const std::vector<Export>& allExports() {
    static const std::vector<Export> all{
        MAQUETTE_LISTED(Export, camerasExport)(), MAQUETTE_LISTED(Export, trajectoryExport)(),
        MAQUETTE_LISTED(Export, posesExport)(),   MAQUETTE_LISTED(Export, cloudExport)(),
        MAQUETTE_LISTED(Export, meshExport)(),    MAQUETTE_LISTED(Export, datasetExport)(),
        MAQUETTE_LISTED(Export, reportExport)(),
    };
    return all;
}

Similarity ExportJob::exportFromWorld(UpAxis axis) const {
    const Mat3d yUpFromZUp{{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
    return Similarity{.rotation = axis == UpAxis::Y ? yUpFromZUp : Mat3d::identity()} *
           Similarity{.translation = scanOriginOf(workspace)} * modelFromWorld(workspace);
}

const StageStatus& Export::sourceIn(const Workspace& workspace) const {
    return source != nullptr ? source(workspace) : workspace.stage(target(workspace.graph()));
}

bool Export::isReadyIn(const Workspace& workspace) const {
    const StageStatus& status = sourceIn(workspace);
    return status.manifest || (explainsFailure && status.state == StageState::Failed) ||
           (status.isPassedOver && arePosesSolved(workspace));
}

std::vector<std::string> targetsOf(const Graph& graph, const ExportRequest& request) {
    std::vector<std::string> targets;
    for (const auto& [one, path] : wantedBy(request)) targets.push_back(one->target(graph));
    return targets;
}

void checkExport(const Project& project, const ExportRequest& request, const Workspace* workspace) {
    Export::Paths files;
    for (const auto& [one, path] : wantedBy(request)) {
        if (one->isFolder()) checkFolderTarget(path);
        for (const std::filesystem::path& file : one->files(path, workspace)) files.push_back(file);
    }
    checkFileTargets(project, files);
    for (const auto& [one, path] : wantedBy(request))
        if (one->check != nullptr) one->check(project, path, files);
}

std::vector<Warning> exportResults(const Workspace& workspace, const ExportRequest& request,
                                   JobControl* control) {
    checkExport(workspace.project(), request, &workspace);
    for (const auto& [one, path] : wantedBy(request))
        if (!one->isReadyIn(workspace)) refuseUnready(one->sourceIn(workspace), path);

    std::vector<Warning> warnings;
    JobControl unwatched;
    for (const auto& [one, path] : wantedBy(request)) {
        one->write({workspace, path, request.up, control != nullptr ? *control : unwatched, warnings});
        if (const StageStatus& source = one->sourceIn(workspace); source.isOutdated || source.isPassedOver)
            warnings.push_back(
                {"outdated",
                 path.filename().string() +
                     " comes from the algorithms of an earlier release. Run the project to use this one's."});
    }
    return warnings;
}

}  // namespace maquette
