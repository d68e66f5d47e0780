#include "core/pipeline/exports/coordinates.h"

#include <nlohmann/json.hpp>

#include "core/base/directions.h"
#include "core/io/file.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOffsetName = "offset.json";

fs::path offsetFileOf(const fs::path& path, bool isFolder) {
    return isFolder ? path / kOffsetName : fs::path(path.string() + '.' + kOffsetName);
}

std::string asPattern(const std::string& name) {
    std::string pattern;
    for (const char letter : name)
        pattern +=
            std::string(std::string_view("*?[\\").find(letter) != std::string::npos ? "\\" : "") + letter;
    return pattern;
}

/// Returns the way from coordinates on the map to those of the file.
Similarity writeOffsetFile(const ExportJob& job, const MapFrame& frame, bool isFolder, UpAxis up) {
    const MapSystem& system = frame.system();
    const Vec3d offset = job.coordinates == ExportCoordinates::Offset ? frame.origin() : Vec3d{};
    const auto known = [&](const std::string& text) {
        return frame.isLocal() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
    };
    const nlohmann::ordered_json json{{"offset", {offset.x, offset.y, offset.z}},
                                      {"up", up == UpAxis::Y ? "y" : "z"},
                                      {"crs", known(system.name)},
                                      {"unit", known(system.unit)},
                                      {"height_unit", known(system.heightUnit)},
                                      {"heights_from", system.heightsFrom},
                                      {"wkt", known(system.wkt)}};
    writeFile(offsetFileOf(job.path, isFolder),
              json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
    job.warn(frame.warnings());
    if (!isWorldOnTheMap(job.workspace) && frame.isLocal())
        job.warn({{"local_map",
                   "The model lies on no map, so its exports have coordinates of its own. Give GPS "
                   "or control points."}});

    return Similarity{.rotation = up == UpAxis::Y ? kYUpFromZUp : Mat3d::identity()} *
           Similarity{.translation = -offset};
}

/// Whether the map keeps the shape of things, as a pose takes for granted.
bool keepsShapes(const MapFrame& frame) {
    constexpr double kLargestStretch = 0.005;
    const Mat3d steps = transposed(frame.flatFromWorld().linear);
    return frame.system().unitM == frame.system().heightUnitM && determinant(steps) > 0 &&
           std::abs(norm(steps.rows[0]) / norm(steps.rows[2]) - 1) < kLargestStretch &&
           std::abs(norm(steps.rows[1]) / norm(steps.rows[2]) - 1) < kLargestStretch;
}

}  // namespace

std::optional<Parts> partsWithOffset(const Export& one, const Project& project, const fs::path& path,
                                     ExportCoordinates coordinates) {
    std::optional<Parts> parts = one.parts(project, path);
    if (!one.takesCoordinates) return parts;
    const fs::path file = offsetFileOf(path, one.isFolder());
    if (std::error_code ignored; coordinates == ExportCoordinates::Model && !fs::exists(file, ignored))
        return parts;
    if (!parts) parts = recordedFile(path);
    parts->claims.push_back(asPattern(file.filename()));
    return parts;
}

void placeForExport(const ExportJob& job, Geometry& geometry, UpAxis up) {
    if (job.coordinates == ExportCoordinates::Model) return transform(geometry, job.exportFromWorld(up));
    const MapFrame frame = mapFrameOf(job.workspace);
    frame.moveToMap(geometry);
    transform(geometry, writeOffsetFile(job, frame, false, up));
}

void placeForExport(const ExportJob& job, SparseModel& model) {
    if (job.coordinates == ExportCoordinates::Model) return transform(model, job.exportFromWorld());
    const MapFrame frame = mapFrameOf(job.workspace);
    if (!keepsShapes(frame))
        refuseOutput("The cameras",
                     "the axes of " + frame.system().withUnits() +
                         " differ in scale or are mirrored, so no pose holds in it",
                     "Export them in the model's coordinates, or name another system in map.crs.");
    frame.moveToMap(model);
    transform(model, writeOffsetFile(job, frame, true, job.up) * Similarity{.translation = frame.origin()});
}

}  // namespace maquette
