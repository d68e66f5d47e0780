#include "core/align/merge_kernels.h"
#include "core/align/normal_kernels.h"
#include "core/align/pair_kernels.h"
#include "core/align/search_kernels.h"
#include "core/registration/combine_kernels.h"
#include "core/registration/move_cloud.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::align {
namespace {

/// One block sums one chunk, with a thread for each sample.
__global__ void __launch_bounds__(SumPairs::kChunk) sumPairsKernel(const __grid_constant__ SumPairs work) {
    const PairJob& job = work.jobs[blockIdx.x / work.chunks];
    const int sample = int(blockIdx.x % work.chunks * SumPairs::kChunk + threadIdx.x);
    PairSums sums;
    if (sample < job.samples) job.add(sample, sums);
    blockSum<SumPairs::kChunk>(sums, work.parts[blockIdx.x]);
}

void launchSumPairs(CudaBackend& cuda, const SumPairs& work) {
    sumPairsKernel<<<work.parts.count(), SumPairs::kChunk, 0, cuda.stream()>>>(work);
}

// The search has a few thousand long threads; small blocks spread them over the whole device.
const KernelSet kKernels{
    perElement<FitNormals, 128>(),    perElement<ScoreViewpoints, 32>(), perElement<Describe, 32>(),
    perElement<MatchLandmarks, 32>(), perElement<VoteOnTurns, 32>(),     perElement<TracePairs, 128>(),
    perElement<ListPairs, 128>(),     perElement<MoveToWorld>(),         tuned<SumPairs, launchSumPairs>()};

const KernelSet kCombiningKernels{perElement<registration::FindCover, 128>(),
                                  perElement<registration::BlendLayer, 128>(),
                                  perElement<registration::MoveCloud>()};

}  // namespace
}  // namespace maquette::align
