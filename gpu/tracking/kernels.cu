#include "core/tracking/frame.h"
#include "core/tracking/places_kernels.h"
#include "core/tracking/volume_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::tracking {
namespace {

const KernelSet kKernels{perElement<DepthToMetres>(), perPixel<RegisterColor>(), perElement<MoveSlots>(),
                         perPixel<TouchBlocks>(),     perElement<FuseColumns>(), perPixel<CastRays>(),
                         perElement<FindCrossings>(), perPixel<ShadeShape>(),    perElement<LiftKeypoints>(),
                         perPixel<MakeThumbnail>()};

}  // namespace
}  // namespace maquette::tracking
