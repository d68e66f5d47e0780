#include "core/splat/exposure.h"
#include "core/splat/seed_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::splat {
namespace {

struct EachInBlock {
    template <class Body>
    __device__ __forceinline__ void operator()(int width, int height, const Body& body) const {
#pragma unroll
        for (int first = 0; first < width * height; first += kBlockSize)
            if (const unsigned i = first + threadIdx.x; i < unsigned(width * height))
                body(i % width, i / width);
        __syncthreads();
    }
};

template <class Job>
__global__ void __launch_bounds__(kBlockSize) windowKernel(const __grid_constant__ Job job) {
    __shared__ WindowTile<Job> tile;
    tile.run(EachInBlock{}, job, {int(blockIdx.x / 3), int(blockIdx.y)}, int(blockIdx.x % 3));
}

template <class Job>
void launchWindows(CudaBackend& cuda, const Job& job) {
    const dim3 blocks(3 * ceilDiv(job.pair.photo.width, WindowTile<Job>::kWidth),
                      ceilDiv(job.pair.photo.height, WindowTile<Job>::kHeight));
    windowKernel<<<blocks, kBlockSize, 0, cuda.stream()>>>(job);
}

const KernelSet kKernels{tuned<MeasureSsim, launchWindows<MeasureSsim>>(),
                         tuned<SpreadSsim, launchWindows<SpreadSsim>>(),
                         summed<SumLoss>(),
                         summed<SumSquaredError>(),
                         perElement<StepSplats, 128>(),
                         perElement<StepColors>(),
                         perElement<StepExposure, kWarpSize>(),
                         perElement<JudgeSplats>(),
                         summed<CountHeirs>(),
                         perElement<ChooseSplits>(),
                         perElement<WriteHeirs>(),
                         perElement<KeySeedCells>(),
                         perElement<PlantSeeds>(),
                         summed<SurveySeeds>(),
                         perElement<SurveySky>(),
                         perElement<ExposeColors>()};

}  // namespace
}  // namespace maquette::splat
