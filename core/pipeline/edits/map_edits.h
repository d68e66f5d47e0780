#pragma once

#include "core/map/boundary.h"
#include "core/map/layout.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

/// Three points of the plane that the maps are drawn on, in place of the ground. None take it back.
struct MapPlane {
    static constexpr const char* kKind = "map_plane";
    static constexpr bool kReplacesEarlier = true;

    Anchoring anchoring;
    std::vector<Vec3d> points;

    void fields(EditFields& field) { field(anchoring, points); }
};

/// A polygon to which maps and models are cut as they are exported. No stage reads it. No corners take it
/// back.
struct MapBoundary {
    static constexpr const char* kKind = "boundary";
    static constexpr bool kReplacesEarlier = true;
    static constexpr std::size_t kMostCorners = 10'000;

    /// While the map keeps its coordinate system, the corner keeps its coordinates. Else it follows the
    /// model.
    struct Corner {
        Vec2d onMap;
        Vec3d inModel;
        void fields(EditFields& field) { field(onMap, inModel); }
    };
    std::string system;
    Anchoring anchoring;  ///< Without a solve if it was made before the first.
    std::vector<Corner> corners;

    void fields(EditFields& field) {
        field.text("system", system);
        field(anchoring, corners);
    }
};

/// The corners are in the coordinates of the map. Throws `bad_edit` if they enclose nothing.
[[nodiscard]] Edit boundaryEdit(const Workspace& workspace, const std::vector<Vec2d>& corners);

/// On the maps' sheet; empty if there is none, or if it was drawn on another plane. Requires that the stage
/// `elevation` is done. Throws `lost_edit`.
[[nodiscard]] std::vector<Vec2d> boundaryOf(const Workspace& workspace);
/// The same in the world, with or without maps.
[[nodiscard]] std::optional<BoundaryPrism> boundaryPrismOf(const Workspace& workspace);

}  // namespace maquette
