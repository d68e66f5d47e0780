#include "core/map/canopy_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::maps {
namespace {

const KernelSet kKernels{perPixel<MarkGaps>(),         perPixel<SpareRoofs>(), perPixel<TakeDetail>(),
                         perElement<CompareHeights>(), perPixel<FindCrowns>(), perPixel<KeepCrowns>(),
                         perPixel<AddCanopy>()};

}  // namespace
}  // namespace maquette::maps
