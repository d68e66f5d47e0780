#include "core/asset/bake_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::asset {
namespace {

const KernelSet kKernels{perPixel<BakeTexels, 8, 16>(), perPixel<BakeOcclusion, 8, 16>(),
                         perPixel<BlurOcclusion>()};

}  // namespace
}  // namespace maquette::asset
