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
    if (const auto models = workspace.results().read(kElevation)) {
        sheet = models->layout.sheet;
        boundary.system = models->system.name;
    } else if (boundary.anchoring.solve) {
        const MapFrame frame = mapFrameOf(workspace);
        sheet = levelSheetOf(frame);
        boundary.system = frame.system().name;
    }
    const Similarity modelFrame = modelFromWorld(workspace);
    for (const Vec2d corner : corners)
        boundary.corners.push_back(
            {corner, modelFrame * sheet.worldFromSheet(sheet.placeOf({corner.x, corner.y, sheet.origin.z}))});
    return savedForm(boundary);
}

std::vector<Vec2d> boundaryOf(const Workspace& workspace) {
    std::vector<Vec2d> polygon;
    for (const MapBoundary& boundary : editsOf<MapBoundary>(workspace.project())) {
        const auto models = workspace.results().read(kElevation);
        const MapSheet& sheet = models->layout.sheet;
        const bool staysOnMap =
            !boundary.anchoring.solve || (!boundary.system.empty() && boundary.system == models->system.name);
        const Similarity worldFromEdit =
            staysOnMap ? Similarity{}
                       : inverse(FrameFinder(solveOf(workspace.results()))
                                     .editFromWorld(MapBoundary::kKind, boundary.anchoring));
        for (const auto& [onMap, inModel] : boundary.corners) {
            const Vec3d place = staysOnMap ? sheet.placeOf({onMap.x, onMap.y, 0})
                                           : sheet.sheetFromWorld(worldFromEdit * inModel);
            polygon.push_back({place.x, place.y});
        }
    }
    return polygon;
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
