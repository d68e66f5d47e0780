#include "core/features/dog_kernels.h"
#include "core/features/ranking_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

constexpr int kTileWidth = 64, kTileHeight = 16;

/// Few pixels pass the first test. They are collected, so that whole warps do the rest and not single lanes.
__global__ void __launch_bounds__(kBlockSize) dogPeaksKernel(const __grid_constant__ FindDogPeaks job) {
    constexpr int kBorder = FindDogPeaks::kBorder, kRun = kTileWidth * kTileHeight / kBlockSize;
    __shared__ unsigned short hits[kTileWidth * kTileHeight];
    __shared__ int hitCount;
    if (threadIdx.x == 0) hitCount = 0;
    __syncthreads();
    const DogOctave dog = job.differences();
    const int left = kBorder + blockIdx.x * kTileWidth, top = kBorder + blockIdx.y * kTileHeight;
    const int column = threadIdx.x % kTileWidth, firstRow = threadIdx.x / kTileWidth * kRun;
    const int lastX = dog.width - kBorder - 1, lastY = dog.height - kBorder - 1;
    bool passes[kRun];
    MAQUETTE_UNROLL
    for (int i = 0; i < kRun; ++i) {
        const int x = left + column, y = top + firstRow + i;
        const float* pixel = dog.at(minOf(x, lastX), minOf(y, lastY), job.level);
        passes[i] = FindDogPeaks::mayPeak(dog, pixel, job.contrast) & (x <= lastX) & (y <= lastY);
    }
    MAQUETTE_UNROLL
    for (int i = 0; i < kRun; ++i)
        if (passes[i]) hits[atomicAdd(&hitCount, 1)] = (firstRow + i) * kTileWidth + column;
    __syncthreads();
    for (int i = threadIdx.x; i < hitCount; i += kBlockSize)
        job.examine(left + hits[i] % kTileWidth, top + hits[i] / kTileWidth);
}

void launchDogPeaks(CudaBackend& cuda, const FindDogPeaks& job) {
    const DogOctave dog = job.differences();
    const dim3 blocks(ceilDiv(dog.width - 2 * FindDogPeaks::kBorder, kTileWidth),
                      ceilDiv(dog.height - 2 * FindDogPeaks::kBorder, kTileHeight));
    dogPeaksKernel<<<blocks, kBlockSize, 0, cuda.stream()>>>(job);
}

const KernelSet kKernels{
    perPixel<LoadGrey>(),         perPixel<Interpolate>(), tuned<FindDogPeaks, launchDogPeaks>(),
    perPixel<DogResponse>(),      perElement<KeyByCell>(), perElement<KeyByPriority>(),
    perElement<GatherKeypoints>()};

}  // namespace
}  // namespace maquette
