#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/map/boundary.h"
#include "core/map/ground.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/coordinates.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/stages/elevation_stage.h"

namespace maquette {
namespace {

void checkFormat(const Project&, const std::filesystem::path& path, const Export::Paths&) {
    const std::string extension = extensionOf(path);
    if (isSurveyFormat(path)) return checkGeometryOutput(path);
    if (extension == ".ply" || extension == ".xyz" || extension == ".obj") return;
    throw Error({.code = "unknown_format",
                 .subject = path.string(),
                 .cause = "a cloud cannot be written in this format",
                 .remedy = "End the name with .ply, .las, .laz, .copc.laz, .e57 or .xyz."});
}

/// A model that lies on no map may well have no ground.
std::string classifierFor(const Workspace& workspace, const std::filesystem::path& path) {
    const bool isWanted = isSurveyFormat(path) && hasMapSystem(workspace);
    return isWanted && !isUpToDate(workspace.stage("elevation")) ? "elevation" : "";
}

/// Keeps the points within the boundary, and of those the guesses only in a PLY: no other format marks them.
void sift(const ExportJob& job, Geometry& cloud, std::vector<float>& classes) {
    std::vector<std::uint8_t> flags = flagsWithinBoundary(job, cloud.positions);
    if (extensionOf(job.path) != ".ply") {
        const std::vector<float> deviations = std::exchange(cloud.deviations, {});
        for (std::size_t i = 0; i < deviations.size(); ++i)
            if (deviations[i] < 0) flags[i] = 0;
    }
    keepFlagged(cloud, flags);
    keepFlagged(classes, flags);
}

/// These formats can name a coordinate system, so they get the map's coordinates.
void writeSurvey(const ExportJob& job, Geometry cloud) {
    const Workspace& workspace = job.workspace;
    GeometryExtras extras;
    std::vector<float>& classes = extras.records.fields[PointRecords::kClass];
    if (const auto models = workspace.results().read(kElevation)) {
        // What lies flat against a wall is not the ground.
        const std::vector<std::uint8_t> found =
            models->isLevel
                ? maps::classesOf(workspace.results().read(kCloud)->positions, models->layout, models->coarse)
                : std::vector(cloud.positions.size(), maps::kUnclassified);
        classes.assign(found.begin(), found.end());
    } else if (hasMapSystem(workspace) && extensionOf(job.path) != ".las") {
        job.warn({{"no_classes",
                   job.path.filename().string() +
                       " has no classes, since the stage elevation is not done. Export with --run."}});
    }
    sift(job, cloud, classes);
    const bool keepsCoordinates = job.up == UpAxis::Z && job.unit.value_or(LengthUnit{}).metres == 1;
    if (hasMapSystem(workspace) &&
        (georeferenceOf(workspace) || keepsCoordinates || job.coordinates != ExportCoordinates::Model)) {
        const MapFrame frame = mapFrameOf(workspace);
        frame.moveToMap(cloud);
        extras.crsWkt = frame.system().wkt;
        job.warn(frame.warnings());
    } else {
        transform(cloud, job.exportFromWorld());
    }
    job.warn(writeGeometry(job.path, cloud, extras));
}

void writePoints(const ExportJob& job) {
    Geometry cloud = download(*job.workspace.results().read(kCloud));
    for (Vec3f& normal : cloud.normals) normal = normalized(normal);  // They are stored rounded.
    if (isSurveyFormat(job.path)) return writeSurvey(job, std::move(cloud));
    std::vector<float> noClasses;
    sift(job, cloud, noClasses);
    placeForExport(job, cloud, job.up);
    job.warn(writeGeometry(job.path, cloud));
}

}  // namespace

Export cloudExport() {
    return {.name = "cloud",
            .title = "Point cloud",
            .help = "The dense cloud, as PLY, LAS, LAZ, COPC (.copc.laz), E57 or XYZ",
            .suffix = "-cloud.ply",
            .formats = {"PLY", "LAS", "LAZ", "E57", "XYZ"},
            .target = [](const Graph&) { return std::string("cloud"); },
            .parts = [](const Project&, const std::filesystem::path& path) -> std::optional<Parts> {
                if (extensionOf(path) != ".xyz" && extensionOf(path) != ".e57")
                    return {};  // The others have a header that says who made them.
                return recordedFile(path);
            },
            .check = checkFormat,
            .write = writePoints,
            .enrichedBy = classifierFor,
            .takesCoordinates = true};
}

}  // namespace maquette
