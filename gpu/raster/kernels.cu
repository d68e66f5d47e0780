#include "core/raster/face_runs.h"
#include "core/raster/kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::raster {
namespace {

const KernelSet kKernels{perElement<ProjectVertices>(), perElement<DrawSmallFaces>(),
                         perElement<DrawLargeFaces>(),  perElement<UnpackPixels>(),
                         perPixel<WeighCorners>(),      perElement<BoundRuns, 32>(),
                         perElement<GatherFaces>()};

}  // namespace
}  // namespace maquette::raster
