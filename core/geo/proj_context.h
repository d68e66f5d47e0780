#pragma once

#include <proj.h>

#include <memory>

#include "core/base/platform/shared_library.h"
#include "core/base/vec.h"

namespace maquette::geo {

/// Loads PROJ at the first call. Throws the Error `missing_library`.
[[nodiscard]] const SharedLibrary& projLibrary();

/// One thread's use of PROJ, which prints nothing and stays off the network. It must outlive its objects.
class ProjContext {
public:
    ProjContext();

    [[nodiscard]] PJ_CONTEXT* get() const { return context_.get(); }
    /// Null if PROJ does not understand it.
    [[nodiscard]] std::shared_ptr<PJ> create(const std::string& definition) const;
    [[nodiscard]] static std::shared_ptr<PJ> owned(PJ* object);
    /// On one line; empty if that version cannot hold the system.
    [[nodiscard]] std::string wktOf(const std::shared_ptr<PJ>& system, PJ_WKT_TYPE version) const;

private:
    std::shared_ptr<PJ_CONTEXT> context_;
};

/// What the operation makes of coordinates that have no date. Not finite beyond its reach.
[[nodiscard]] Vec3d passed(const std::shared_ptr<PJ>& operation, PJ_DIRECTION direction, Vec3d from);

}  // namespace maquette::geo

/// One of PROJ's functions, and the object that one makes, which is null if it fails.
#define MAQUETTE_PROJ(function) MAQUETTE_LOADED(geo::projLibrary(), function)
#define MAQUETTE_PROJ_OBJECT(function, ...) geo::ProjContext::owned(MAQUETTE_PROJ(function)(__VA_ARGS__))
