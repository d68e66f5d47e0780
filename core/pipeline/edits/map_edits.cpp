#include "core/pipeline/edits/map_edits.h"

#include "core/base/planar.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/maps.h"

namespace maquette {
namespace {

bool takesBack(const EditWords& words) {
    return words.size() == 1 && words.front() == "none";
}

/// The sheet that a boundary is drawn on, and the name of its system: the maps' own, or else the ground.
std::pair<MapSheet, std::string> sheetOf(const Workspace& workspace) {
    if (const auto models = workspace.results().read(kElevation))
        return {models->layout.sheet, models->system.name};
    const MapFrame frame = mapFrameOf(workspace);
    return {levelSheetOf(frame), frame.system().name};
}

std::vector<Vec3d> cornersInWorld(const Workspace& workspace, const MapBoundary& boundary) {
    const Similarity worldFromEdit = inverse(
        FrameFinder(solveOf(workspace.results())).editFromWorld(MapBoundary::kKind, boundary.anchoring));
    std::vector<Vec3d> corners;
    for (const MapBoundary::Corner& corner : boundary.corners)
        corners.push_back(worldFromEdit * corner.inModel);
    return corners;
}

/// Of the plane that they lie on: that of the largest triangle in their fan.
Vec3d normalOf(const std::vector<Vec3d>& corners) {
    Vec3d normal;
    for (std::size_t i = 2; i < corners.size(); ++i)
        if (const Vec3d own = cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
            squaredNorm(own) > squaredNorm(normal))
            normal = own;
    return normalized(normal);
}

std::vector<Vec2d> projected(const std::vector<Vec3d>& corners, const MapWarp& sheetFromWorld) {
    std::vector<Vec2d> polygon;
    for (const Vec3d corner : corners)
        polygon.push_back({sheetFromWorld(corner).x, sheetFromWorld(corner).y});
    return polygon;
}

/// Empty if it was drawn on a plane that stands across that sheet, as a wall does on the ground.
std::vector<Vec2d> polygonOn(const Workspace& workspace, const MapBoundary& boundary, const MapSheet& sheet,
                             const std::string& system) {
    constexpr double kSamePlaneCosine = 0.9;
    if (boundary.anchoring.solve && (system.empty() || boundary.system != system)) {
        const std::vector<Vec3d> corners = cornersInWorld(workspace, boundary);
        const double cosine = dot(normalOf(corners), normalized(sheet.sheetFromWorld.linear.rows[2]));
        if (std::abs(cosine) > kSamePlaneCosine) return projected(corners, sheet.sheetFromWorld);
        return {};
    }
    std::vector<Vec2d> polygon;
    for (const MapBoundary::Corner& corner : boundary.corners) {
        const Vec3d place = sheet.placeOf({corner.onMap.x, corner.onMap.y, 0});
        polygon.push_back({place.x, place.y});
    }
    return polygon;
}

std::optional<MapBoundary> savedBoundary(const Workspace& workspace) {
    const std::vector<MapBoundary> all = editsOf<MapBoundary>(workspace.project());
    return all.empty() || all.back().corners.empty() ? std::nullopt : std::optional(all.back());
}

}  // namespace

Edit boundaryEdit(const Workspace& workspace, const std::vector<Vec2d>& corners) {
    if (corners.empty()) return savedForm(MapBoundary{});
    double area = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        requireInRange({{corners[i].x, corners[i].y, 0}}, MapBoundary::kKind);
        const Vec2d a = corners[i] - corners[0], b = corners[(i + 1) % corners.size()] - corners[0];
        area += std::abs(planarCross(a, b));
    }
    checkEdit(area > 0, MapBoundary::kKind, "the corners enclose nothing",
              "Give three or more that are not in a line.");

    MapBoundary boundary{.anchoring = frameOfResults(workspace).anchoring};
    MapSheet sheet;
    if (boundary.anchoring.solve) std::tie(sheet, boundary.system) = sheetOf(workspace);
    const Similarity modelFrame = modelFromWorld(workspace);
    for (const Vec2d corner : corners)
        boundary.corners.push_back(
            {corner, modelFrame * sheet.worldFromSheet(sheet.placeOf({corner.x, corner.y, sheet.origin.z}))});
    return savedForm(boundary);
}

std::vector<Vec2d> boundaryOf(const Workspace& workspace) {
    const std::optional<MapBoundary> boundary = savedBoundary(workspace);
    if (!boundary) return {};
    const auto [sheet, system] = sheetOf(workspace);
    return polygonOn(workspace, *boundary, sheet, system);
}

std::optional<BoundaryPrism> boundaryPrismOf(const Workspace& workspace) {
    const std::optional<MapBoundary> boundary = savedBoundary(workspace);
    if (!boundary) return {};
    const auto [sheet, system] = sheetOf(workspace);
    if (std::vector<Vec2d> polygon = polygonOn(workspace, *boundary, sheet, system); !polygon.empty())
        return BoundaryPrism(sheet.sheetFromWorld, std::move(polygon));
    const std::vector<Vec3d> corners = cornersInWorld(workspace, *boundary);
    const Vec3d normal = normalOf(corners);
    const Vec3d aside = std::abs(normal.x) < std::abs(normal.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
    const MapWarp planeFromWorld{.linear = planeFrame({}, normal, aside).rotation};
    return BoundaryPrism(planeFromWorld, projected(corners, planeFromWorld));
}

EditActions boundaryActions() {
    return {{"boundary", "X,Y X,Y X,Y... | none", 1, MapBoundary::kMostCorners,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 std::vector<Vec2d> corners;
                 for (std::size_t i = 0; i < words.size() && !takesBack(words); ++i)
                     corners.push_back(words.pixel(i));
                 project.apply(boundaryEdit(workspace, corners));
             }}};
}

EditActions mapPlaneActions() {
    return {{"map-plane", "X,Y,Z X,Y,Z X,Y,Z | none", 1, 3,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 if (takesBack(words)) return project.apply(savedForm(MapPlane{}));
                 if (words.size() != 3)
                     refuseWords("map-plane", "a plane takes three points", "Give them, or \"none\".");
                 const SeenFrame frame = frameOfExports(workspace);
                 MapPlane plane{frame.required(MapPlane::kKind)};
                 for (std::size_t i = 0; i < words.size(); ++i) {
                     requireInRange({words.point(i)}, MapPlane::kKind);
                     plane.points.push_back(words.point(i) - frame.origin);
                 }
                 requireTriangle(plane.points, MapPlane::kKind);
                 project.apply(savedForm(plane));
             }}};
}

}  // namespace maquette
