#include "core/synthetic/town_kernel.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::synthetic {
namespace {

const KernelSet kKernels{perPixel<RenderTown>()};

}  // namespace
}  // namespace maquette::synthetic
