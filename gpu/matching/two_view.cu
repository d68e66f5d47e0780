#include "core/matching/estimate_geometry.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

/// The team of ransac.h as a block of one warp: each lane solves and scores a sample of its own.
struct WarpTeam {
    static_assert(kRoundSize == kWarpSize);

    template <class Body>
    __device__ void forEach(int count, const Body& body) const {
        __syncwarp();
        for (int i = threadIdx.x; i < count; i += kWarpSize) body(i);
        __syncwarp();
    }

    template <int N, class Body>
    __device__ void sum(int count, Sums<float, N>& sums, const Body& body) const {
        forEach(count, body);
#pragma unroll
        for (int i = 0; i < N; ++i) sums[i] = warpSum(sums[i]);
    }

    template <class Propose>
    __device__ auto cheapest(const Propose& propose) const {
        auto proposal = propose(int(threadIdx.x));
        float least = proposal.cost;
        for (int offset = kWarpSize / 2; offset > 0; offset /= 2)
            least = fminf(least, __shfl_xor_sync(kAllLanes, least, offset));
        const int winner = __ffs(int(__ballot_sync(kAllLanes, proposal.cost == least))) - 1;
        float words[sizeof proposal / sizeof(float)];
        memcpy(words, &proposal, sizeof proposal);
#pragma unroll
        for (float& word : words) word = __shfl_sync(kAllLanes, word, winner);
        memcpy(static_cast<void*>(&proposal), words, sizeof proposal);
        return proposal;
    }

    template <class Function>
    __device__ float alone(const Function& function) const {
        return function();
    }
};

__global__ void __launch_bounds__(kWarpSize)
    geometryKernel(const __grid_constant__ EstimateGeometries kernel) {
    __shared__ float scratch[MatchColumns::kColumns * kFittedMatches];
    estimatePair(WarpTeam{}, kernel, int(blockIdx.x), scratch);
}

void launchGeometries(CudaBackend& cuda, const EstimateGeometries& kernel) {
    constexpr std::size_t kPlentyBytes = std::size_t{16} << 30, kUsualStackBytes = 1024;
    if (kernel.batch.tasks.empty()) return;
    geometryKernel<<<kernel.batch.tasks.count(), kWarpSize, 0, cuda.stream()>>>(kernel);
    // The driver keeps this kernel's deep stack for every thread that the card can hold: a gigabyte on a
    // large one.
    if (cudaPeekAtLastError() == cudaSuccess && cuda.bytesFree() < kPlentyBytes)
        checkCuda(cudaDeviceSetLimit(cudaLimitStackSize, kUsualStackBytes), "freeing the kernels' stacks");
}

const KernelSet kKernels{tuned<EstimateGeometries, launchGeometries>()};

}  // namespace
}  // namespace maquette
