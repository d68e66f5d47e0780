#pragma once

#include "core/pipeline/graph/ports.h"
#include "core/registration/register_solver.h"

namespace maquette {

/// Where each capture of a project that has several lies in the world.
struct Placement : Registration {
    int reference = 0;  ///< The capture whose axes and origin the world has.
};
void transfer(Archive& archive, Placement& placement);
inline constexpr Port<Placement> kPlacement{{"placement"}};

/// Why a capture is left out and what to do about it, in sentences; empty if it is placed.
[[nodiscard]] std::string reasonFor(const CapturePose& pose);

}  // namespace maquette
