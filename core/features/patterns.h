#pragma once

#include "core/features/comparison_kernel.h"

namespace maquette {

extern const PixelPair kOrbPattern[PixelPair::kBits];
extern const PatchTriplet kLatchPattern[PatchTriplet::kBits];

}  // namespace maquette
