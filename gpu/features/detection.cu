#include "core/features/corner_kernels.h"
#include "core/features/dog_kernels.h"
#include "core/features/ranking_kernels.h"
#include "core/features/screened.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

constexpr int kTileWidth = 64, kTileHeight = 16;

/// The few pixels that pass are collected, so that whole warps examine them and not single lanes.
template <class Search>
__global__ void __launch_bounds__(kBlockSize) screenedKernel(const __grid_constant__ Screened<Search> job) {
    constexpr int kRun = kTileWidth * kTileHeight / kBlockSize;
    __shared__ unsigned short hits[kTileWidth * kTileHeight];
    __shared__ int hitCount;
    if (threadIdx.x == 0) hitCount = 0;
    __syncthreads();
    const int left = job.border + blockIdx.x * kTileWidth, top = job.border + blockIdx.y * kTileHeight;
    const int column = threadIdx.x % kTileWidth, firstRow = threadIdx.x / kTileWidth * kRun;
    const int lastX = job.width - job.border - 1, lastY = job.height - job.border - 1;
    bool passes[kRun];
    MAQUETTE_UNROLL
    for (int i = 0; i < kRun; ++i) {
        const int x = left + column, y = top + firstRow + i;
        passes[i] = job.search.passes(minOf(x, lastX), minOf(y, lastY)) & (x <= lastX) & (y <= lastY);
    }
    MAQUETTE_UNROLL
    for (int i = 0; i < kRun; ++i)
        if (passes[i]) hits[atomicAdd(&hitCount, 1)] = (firstRow + i) * kTileWidth + column;
    __syncthreads();
    for (int i = threadIdx.x; i < hitCount; i += kBlockSize)
        job.search.examine(left + hits[i] % kTileWidth, top + hits[i] / kTileWidth);
}

template <class Search>
void launchScreened(CudaBackend& cuda, const Screened<Search>& job) {
    const dim3 blocks(ceilDiv(job.width - 2 * job.border, kTileWidth),
                      ceilDiv(job.height - 2 * job.border, kTileHeight));
    screenedKernel<<<blocks, kBlockSize, 0, cuda.stream()>>>(job);
}

template <class Search>
KernelEntry screened() {
    return tuned<Screened<Search>, launchScreened<Search>>();
}

const KernelSet kKernels{
    perPixel<LoadGrey>(),     perPixel<Interpolate>(),      screened<FindDogPeaks>(),
    perPixel<DogResponse>(),  perPixel<GradientProducts>(), perElement<HarrisResponse>(),
    screened<ScoreFast>(),    screened<FindCorners>(),      screened<FindOrbCorners>(),
    perElement<KeyByGroup>(), perElement<KeyByPriority>(),  perElement<GatherKeypoints>()};

}  // namespace
}  // namespace maquette
