#include "core/geo/reprojection.h"

#include "core/geo/proj_context.h"

namespace maquette::geo {

std::optional<std::vector<Vec3d>> reprojected(std::vector<Vec3d> points, const Crs& from, const Crs& to) {
    if (from.name == to.name) return points;
    const ProjContext context;
    const auto source = context.create(from.wkt), target = context.create(to.wkt);
    if (!source || !target) return {};
    const auto way = MAQUETTE_PROJ_OBJECT(proj_create_crs_to_crs_from_pj, context.get(), source.get(),
                                          target.get(), nullptr, nullptr);
    if (!way) return {};
    const auto eastFirst = MAQUETTE_PROJ_OBJECT(proj_normalize_for_visualization, context.get(), way.get());
    if (!eastFirst) return {};
    for (Vec3d& point : points) {
        const Vec3d moved = passed(eastFirst, PJ_FWD, {point.x, point.y, 0});
        if (!std::isfinite(moved.x) || !std::isfinite(moved.y)) return {};
        point = {moved.x, moved.y, point.z};
    }
    return points;
}

}  // namespace maquette::geo
