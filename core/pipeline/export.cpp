#include "core/pipeline/export.h"

#include "core/base/directions.h"
#include "core/io/file.h"
#include "core/pipeline/edits/lost.h"
#include "core/pipeline/exports/coordinates.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/project/lease.h"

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

void write(const Export& one, ExportJob job, Overwrite overwrite) {
    const std::optional<Parts> parts =
        partsWithOffset(one, job.workspace.project(), job.path, job.coordinates);
    if (!parts) {
        sweepTemporaries(job.path.parent_path());
        one.write(job);
        return syncFolder(job.path.parent_path());
    }
    StagedParts staged(*parts, overwrite);
    job.path = one.isFolder() ? staged.folder() : staged.folder() / job.path.filename();
    one.write(job);
    staged.commit();
}

}  // namespace

const std::vector<Export>& allExports() {
    static const std::vector<Export> all{
        MAQUETTE_LISTED(Export, camerasExport)(),      MAQUETTE_LISTED(Export, lensExport)(),
        MAQUETTE_LISTED(Export, trajectoryExport)(),   MAQUETTE_LISTED(Export, posesExport)(),
        MAQUETTE_LISTED(Export, cloudExport)(),        MAQUETTE_LISTED(Export, meshExport)(),
        MAQUETTE_LISTED(Export, solidExport)(),        MAQUETTE_LISTED(Export, assetExport)(),
        MAQUETTE_LISTED(Export, splatsExport)(),       MAQUETTE_LISTED(Export, orthoExport)(),
        MAQUETTE_LISTED(Export, surfaceModelExport)(), MAQUETTE_LISTED(Export, terrainModelExport)(),
        MAQUETTE_LISTED(Export, contoursExport)(),     MAQUETTE_LISTED(Export, tilesExport)(),
        MAQUETTE_LISTED(Export, datasetExport)(),      MAQUETTE_LISTED(Export, reportExport)(),
    };
    return all;
}

Similarity ExportJob::exportFromWorld(UpAxis axis) const {
    return Similarity{1 / unit.value_or(LengthUnit{}).metres,
                      axis == UpAxis::Y ? kYUpFromZUp : Mat3d::identity()} *
           uprightExportFromWorld(workspace);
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

std::vector<std::string> furtherTargetsOf(const Workspace& workspace, const ExportRequest& request) {
    std::vector<std::string> targets;
    for (const auto& [one, path] : wantedBy(request))
        if (one->enrichedBy != nullptr && one->isReadyIn(workspace))
            if (std::string stage = one->enrichedBy(workspace, path); !stage.empty())
                targets.push_back(std::move(stage));
    return targets;
}

void checkExport(const Project& project, const ExportRequest& request) {
    if (request.unit && request.coordinates != ExportCoordinates::Model)
        throw Error({.code = "usage",
                     .subject = "The unit",
                     .cause = "the map's coordinates have a unit of their own",
                     .remedy = "Leave it out, or name another system in map.crs."});
    const auto wanted = wantedBy(request);
    for (const auto& [one, path] : wanted) {
        Export::Paths others, files;
        for (const auto& [other, otherPath] : wanted)
            if (other != one &&
                !(one->isFolder() && other->isFolder() && resolved(path) == resolved(otherPath)))
                others.push_back(otherPath);
        const std::optional<Parts> parts = partsWithOffset(*one, project, path, request.coordinates);
        for (const std::filesystem::path& other : others)
            if (resolved(other) == resolved(path) || (parts && parts->isClaimed(other)))
                refuseOutput(other, "it is where another export is written", "Give each its own place.");
        if (!one->isFolder()) files.push_back(path);
        if (parts) std::ranges::copy(parts->affected(), std::back_inserter(files));
        checkFileTargets(project, files);
        if (one->check != nullptr) one->check(project, path, others);
        if (parts) parts->check(request.overwrite);
    }
}

Export::Paths filesAtRisk(const Project& project, const ExportRequest& request) {
    Export::Paths files;
    for (const auto& [one, path] : wantedBy(request)) {
        if (std::error_code ignored; !one->isFolder() && std::filesystem::exists(path, ignored))
            files.push_back(path);
        if (const std::optional<Parts> parts = partsWithOffset(*one, project, path, request.coordinates))
            std::ranges::move(parts->foreign(), std::back_inserter(files));
    }
    return files;
}

std::vector<Warning> exportResults(const Workspace& workspace, const ExportRequest& request,
                                   JobControl* control) {
    const Lease lease(workspace.project().folder, Lease::Purpose::Use);
    checkExport(workspace.project(), request);
    for (const auto& [one, path] : wantedBy(request))
        if (!one->isReadyIn(workspace)) refuseUnready(one->sourceIn(workspace), path);

    std::vector<Warning> warnings = editWarnings(workspace);
    if (request.unit && !isInMetres(workspace))
        warnings.push_back(
            {"no_scale",
             std::string("The model has no scale, so one of its units is taken for a metre in giving ") +
                 request.unit->plural + ". Set the scale, with Scale or \"maquette edit PROJECT scale\"."});
    JobControl unwatched;
    for (const auto& [one, path] : wantedBy(request)) {
        write(*one,
              {workspace, path, request.up, control != nullptr ? *control : unwatched, warnings,
               request.coordinates, request.unit},
              request.overwrite);
        if (!one->explainsFailure) noteExport(workspace);
        if (const StageStatus& source = one->sourceIn(workspace); source.isOutdated || source.isPassedOver)
            warnings.push_back(
                {"outdated",
                 path.filename().string() +
                     " comes from the algorithms of an earlier release. Run the project to use this one's."});
    }
    return warnings;
}

}  // namespace maquette
