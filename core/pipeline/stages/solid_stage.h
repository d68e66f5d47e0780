#pragma once

#include "core/pipeline/graph/ports.h"
#include "core/solid/solid.h"

namespace maquette {

inline constexpr Port<SolidBody> kSolid{{"solid"}};

void transfer(Archive& archive, SolidBody& body);

}  // namespace maquette
