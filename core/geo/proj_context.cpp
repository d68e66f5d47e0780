#include "core/geo/proj_context.h"

namespace maquette::geo {

const SharedLibrary& projLibrary() {
    static const SharedLibrary loaded("libproj.so.25", "GPS and control points",
                                      "Install PROJ, or set gps.enabled=false and give no control.file.");
    return loaded;
}

ProjContext::ProjContext()
    : context_(MAQUETTE_PROJ(proj_context_create)(), MAQUETTE_PROJ(proj_context_destroy)) {
    MAQUETTE_PROJ(proj_log_func)(get(), nullptr, [](void*, int, const char*) {});
    // A definition can name grids by their address.
    MAQUETTE_PROJ(proj_context_set_enable_network)(get(), 0);
}

std::shared_ptr<PJ> ProjContext::create(const std::string& definition) const {
    return owned(MAQUETTE_PROJ(proj_create)(get(), definition.c_str()));
}

std::shared_ptr<PJ> ProjContext::owned(PJ* object) {
    return {object, MAQUETTE_PROJ(proj_destroy)};
}

std::string ProjContext::wktOf(const std::shared_ptr<PJ>& system, PJ_WKT_TYPE version) const {
    const char* const options[] = {"MULTILINE=NO", nullptr};
    const char* const wkt = MAQUETTE_PROJ(proj_as_wkt)(get(), system.get(), version, options);
    return wkt != nullptr ? wkt : "";
}

Vec3d passed(const std::shared_ptr<PJ>& operation, PJ_DIRECTION direction, Vec3d from) {
    static const auto transform = MAQUETTE_PROJ(proj_trans);
    const PJ_COORD to = transform(operation.get(), direction, {{from.x, from.y, from.z, HUGE_VAL}});
    return {to.xyz.x, to.xyz.y, to.xyz.z};
}

}  // namespace maquette::geo
