#include "core/features/comparison_kernel.h"
#include "core/features/orientation_kernels.h"
#include "core/features/sift_kernel.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

constexpr int kTeamSize = 64;

struct BlockTeam {
    template <class Body>
    __device__ __forceinline__ void share(int count, const Body& body) const {
        for (int i = threadIdx.x; i < count; i += kTeamSize) body(i);
        __syncthreads();
    }
    template <class Body>
    __device__ __forceinline__ void shareWide(int count, const Body& body) const {
        share(count, [&](int i) { body(OneElement{i}); });
    }
};

template <class Kernel>
__global__ void __launch_bounds__(kTeamSize) patchKernel(const __grid_constant__ Kernel kernel) {
    __shared__ typename Kernel::Scratch scratch;
    kernel.run(int(blockIdx.x), BlockTeam{}, scratch);
}

template <class Kernel>
void launchPatches(CudaBackend& cuda, const PerPatch<Kernel>& job, int count) {
    patchKernel<<<count, kTeamSize, 0, cuda.stream()>>>(job.kernel);
}

template <class Kernel>
KernelEntry perPatch() {
    return tuned<PerPatch<Kernel>, launchPatches<Kernel>>();
}

const KernelSet kKernels{perPatch<FindDirections>(),
                         perElement<ApplyDirections>(),
                         perElement<PickColors>(),
                         perPatch<DescribeSift>(),
                         perPatch<DescribeByComparisons<PixelPair>>(),
                         perPatch<DescribeByComparisons<PatchTriplet>>()};

}  // namespace
}  // namespace maquette
