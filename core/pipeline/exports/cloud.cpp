#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/align_stage.h"

namespace maquette {
namespace {

void checkFormat(const Project&, const std::filesystem::path& path, const Export::Paths&) {
    const std::string extension = extensionOf(path);
    if (extension == ".ply" || extension == ".las" || extension == ".xyz" || extension == ".obj") return;
    throw Error({.code = "unknown_format",
                 .subject = path.string(),
                 .cause = "a cloud cannot be written in this format",
                 .remedy = "End the name with .ply, .las or .xyz."});
}

void dropGuesses(Geometry& cloud) {
    const std::vector<float> deviations = std::exchange(cloud.deviations, {});
    const auto sift = [&](auto& values) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < values.size(); ++i)
            if (deviations.empty() || deviations[i] >= 0) values[kept++] = values[i];
        values.resize(kept);
    };
    sift(cloud.positions);
    sift(cloud.normals);
    sift(cloud.colors);
}

void writePoints(const ExportJob& job) {
    Geometry cloud = download(*job.workspace.results().read(kCloud));
    if (extensionOf(job.path) != ".ply") dropGuesses(cloud);  // No other format can mark them.
    // LAS alone can name a coordinate system, so it gets the map's coordinates.
    if (const auto map = extensionOf(job.path) == ".las" ? georeferenceOf(job.workspace) : nullptr) {
        transform(cloud, modelFromWorld(job.workspace));
        cloud.origin += map->origin;
        writeGeometry(job.path, cloud, {.crsWkt = map->crs.wkt});
        return;
    }
    transform(cloud, job.exportFromWorld());
    const std::vector<PlacedCapture> placed = placedCaptures(job.workspace.results());
    const bool keepsCoordinates = !placed.empty() && job.up == UpAxis::Z &&
                                  job.unit.value_or(LengthUnit{}).metres == 1 &&
                                  !overrulesTheMap(job.workspace.project());
    const auto system = keepsCoordinates && extensionOf(job.path) == ".las"
                            ? placed.front().results.read(kScanSystem)
                            : nullptr;
    job.warn(writeGeometry(job.path, cloud, {.crsWkt = system ? *system : ""}));
}

}  // namespace

Export cloudExport() {
    return {.name = "cloud",
            .title = "Point cloud",
            .help = "The dense cloud, as PLY, LAS or XYZ",
            .suffix = "-cloud.ply",
            .formats = {"PLY", "LAS", "XYZ"},
            .target = [](const Graph&) { return std::string("cloud"); },
            .parts = [](const Project&, const std::filesystem::path& path) -> std::optional<Parts> {
                if (extensionOf(path) != ".xyz")
                    return {};  // The others have a header that says who made them.
                return recordedFile(path);
            },
            .check = checkFormat,
            .write = writePoints};
}

}  // namespace maquette
