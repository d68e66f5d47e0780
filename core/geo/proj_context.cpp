#include "core/geo/proj_context.h"

namespace maquette::geo {

const SharedLibrary& projLibrary() {
    static const SharedLibrary loaded("libproj.so.25", "GPS and control points",
                                      "Install PROJ, or set gps.enabled=false and give no control.file.");
    return loaded;
}

ProjContext::ProjContext()
    : context_(MAQUETTE_LOADED(projLibrary(), proj_context_create)(),
               MAQUETTE_LOADED(projLibrary(), proj_context_destroy)) {
    MAQUETTE_LOADED(projLibrary(), proj_log_func)(get(), nullptr, [](void*, int, const char*) {});
    // A definition can name grids by their address.
    MAQUETTE_LOADED(projLibrary(), proj_context_set_enable_network)(get(), 0);
}

std::shared_ptr<PJ> ProjContext::create(const std::string& definition) const {
    return owned(MAQUETTE_LOADED(projLibrary(), proj_create)(get(), definition.c_str()));
}

std::shared_ptr<PJ> ProjContext::owned(PJ* object) {
    return {object, MAQUETTE_LOADED(projLibrary(), proj_destroy)};
}

}  // namespace maquette::geo
