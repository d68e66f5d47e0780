#include "core/raster/kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::raster {
namespace {

const KernelSet kKernels{perElement<ProjectVertices>(), perElement<DrawSmallFaces>(),
                         perElement<DrawLargeFaces>(), perElement<UnpackPixels>(), perPixel<WeighCorners>()};

}  // namespace
}  // namespace maquette::raster
