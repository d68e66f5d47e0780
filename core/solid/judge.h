#pragma once

#include "core/solid/skin.h"
#include "core/solid/solid.h"

namespace maquette::solid {

/// Fills in the areas and shares. `samples` are of the measured mesh that the solid was made from.
void measureSolid(Backend& backend, const Skin& skin, const Geometry& samples, bool hasFloor,
                  SolidFigures& figures);

/// Throws unless the solid can stand for the mesh.
void requireLikeness(const SolidFigures& figures);
[[noreturn]] void refuseSheet(const std::string& cause);

[[nodiscard]] std::vector<Warning> warningsOf(const SolidFigures& figures);

}  // namespace maquette::solid
