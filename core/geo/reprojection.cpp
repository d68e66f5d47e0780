#include "core/geo/reprojection.h"

#include "core/geo/proj_context.h"

namespace maquette::geo {

std::optional<std::vector<Vec3d>> reprojected(std::vector<Vec3d> points, const Crs& from, const Crs& to) {
    if (from.name == to.name) return points;
    const ProjContext context;
    const auto source = context.create(from.wkt), target = context.create(to.wkt);
    if (!source || !target) return {};
    const auto way = ProjContext::owned(MAQUETTE_LOADED(projLibrary(), proj_create_crs_to_crs_from_pj)(
        context.get(), source.get(), target.get(), nullptr, nullptr));
    if (!way) return {};
    const auto eastFirst = ProjContext::owned(
        MAQUETTE_LOADED(projLibrary(), proj_normalize_for_visualization)(context.get(), way.get()));
    if (!eastFirst) return {};
    for (Vec3d& point : points) {
        const PJ_COORD result = MAQUETTE_LOADED(projLibrary(), proj_trans)(eastFirst.get(), PJ_FWD,
                                                                           {{point.x, point.y, 0, HUGE_VAL}});
        if (!std::isfinite(result.xy.x) || !std::isfinite(result.xy.y)) return {};
        point = {result.xy.x, result.xy.y, point.z};
    }
    return points;
}

}  // namespace maquette::geo
