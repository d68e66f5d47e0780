#include "core/pipeline/exports/map_checks.h"

#include "core/base/statistics.h"
#include "core/geo/survey.h"
#include "core/geo/utm.h"
#include "core/io/image_file.h"
#include "core/pipeline/edits/control.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/frames.h"

namespace maquette {
namespace {

/// In metres. A file that cannot be read gives none here, and its stage reports it.
std::vector<Vec3d> controlPlaces(const Project& project, const std::string& file) try {
    std::vector<std::string> names;
    for (const Input& input : project.inputs) names.push_back(input.name);
    const ControlList list = controlListOf(file, {}, names);
    std::vector<Vec3d> places;
    for (const ControlList::Point& point : list.points) places.push_back(point.position);
    if (!places.empty()) static_cast<void>(geo::convertToMetres(list.system, places, file));
    return places;
} catch (const Error&) {
    return {};
}

std::optional<PhotoInfo> infoOf(const Input& input) try {
    return readPhotoInfo(input.path);
} catch (const Error&) {
    return {};
}

}  // namespace

void checkPixelSizeEarly(const Project& project) {
    constexpr std::size_t kEnoughPhotos = 40;
    const auto options = optionsFrom<ElevationOptions>(project.settings);
    if (options.pixelSize == 0 || options.plane != MapPlaneChoice::Ground || overrulesTheMap(project) ||
        !project.editsOf({"map_plane", "crop", "remove", "disable"}).empty())
        return;
    const auto survey = optionsFrom<GeoOptions>(project.settings);
    std::vector<Vec3d> places;
    std::optional<GpsPosition> first;
    double pixels = 0;
    for (const Input& input : thinned(project.inputs, kEnoughPhotos)) {
        const std::optional<PhotoInfo> info = infoOf(input);
        if (info) pixels = maxOf(pixels, double(info->width) * info->height * double(project.inputs.size()));
        if (!info || !info->gps || !survey.useGps ||
            (info->gps->latitudeDeg == 0 && info->gps->longitudeDeg == 0))
            continue;
        if (!first) first = info->gps;
        const Vec2d offset = geo::roughOffsetM(first->latitudeDeg, first->longitudeDeg,
                                               info->gps->latitudeDeg, info->gps->longitudeDeg);
        places.push_back({offset.x, offset.y, 0});
    }
    if (places.empty() && !survey.controlFile.empty()) places = controlPlaces(project, survey.controlFile);
    if (places.size() < 3 || pixels == 0) return;
    // Positions that are spread evenly span four times their median distance from the middle. Wrong ones do
    // not count.
    const Vec3d middle = medianPoint(places);
    const auto sideAlong = [&](int axis) {
        return 4 * quantile(places, 0.5, [&](Vec3d place) { return std::abs(place[axis] - middle[axis]); });
    };
    const Vec2d extent{sideAlong(0), sideAlong(1)};
    if (maxOf(extent.x, extent.y) > 4 * options.pixelSize) checkPixelSize(options.pixelSize, extent, pixels);
}

void refuseBoundary(const std::filesystem::path& path) {
    throw Error({.code = "bad_edit",
                 .subject = path.has_extension() ? path.filename().string() : "The export",
                 .cause = "the boundary lies outside the map",
                 .remedy = "Give its corners in the map's coordinates, or take it away with \"maquette edit "
                           "PROJECT boundary none\"."});
}

TexturedMesh withinBoundary(const ExportJob& job, TexturedMesh mesh) {
    const std::optional<BoundaryPrism> prism = boundaryPrismOf(job.workspace);
    if (!prism) return mesh;
    mesh = prism->cut(std::move(mesh));
    if (mesh.geometry.faces.empty()) refuseBoundary(job.path);
    return mesh;
}

std::vector<std::uint8_t> flagsWithinBoundary(const ExportJob& job, const std::vector<Vec3f>& positions) {
    const std::optional<BoundaryPrism> prism = boundaryPrismOf(job.workspace);
    std::vector<std::uint8_t> flags =
        prism ? prism->flagsOf(positions) : std::vector<std::uint8_t>(positions.size(), 1);
    if (prism && std::ranges::count(flags, 1) == 0) refuseBoundary(job.path);
    return flags;
}

}  // namespace maquette
