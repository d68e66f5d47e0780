#include "core/bundle/direct.h"
#include "core/bundle/iterative.h"
#include "core/bundle/scene_kernels.h"
#include "core/bundle/track_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::bundle {
namespace {

/// A block takes an entry.
template <class Term>
__global__ void __launch_bounds__(kBlockSize) sumSources(const __grid_constant__ SourceSums<Term> kernel) {
    const Sums<double, 1> own{{kernel.partOf(blockIdx.x, threadIdx.x, kBlockSize)}};
    blockSum<kBlockSize>(own, reinterpret_cast<Sums<double, 1>&>(kernel.ofShared[blockIdx.x]));
}

template <class Term>
void launchSourceSums(CudaBackend& cuda, const SourceSums<Term>& kernel, int count) {
    sumSources<<<count, kBlockSize, 0, cuda.stream()>>>(kernel);
}

template <class Term>
KernelEntry overSources() {
    return tuned<SourceSums<Term>, launchSourceSums<Term>>();
}

const KernelSet kSourceKernels{overSources<GradientTerm>(), overSources<FoldedTerm>(), overSources<OwnTerm>(),
                               overSources<ProductTerm>()};

const KernelSet kSetUpKernels{
    perElement<ShiftPoints>(),     perElement<KeyObservations>(),  perElement<GatherObservations>(),
    perElement<FindPointStarts>(), perElement<FindCameraStarts>(), perElement<ListSightings>(),
    perElement<MarkCovisible>(),   perElement<DescribeCameras>(),  perElement<DescribePoints>()};

const KernelSet kSystemKernels{perPixel<SumCameras>(),      perElement<GatherGradient, 64>(),
                               summed<MoveCameras>(),       perPixel<FoldSharedLenses, 32, 1>(),
                               perElement<AssembleTiles>(), perElement<FactoriseGroups, 32>(),
                               summed<AdvanceSearch>(),     perElement<TurnSearch>(),
                               perElement<SumProducts>(),   summed<GatherProduct>()};

}  // namespace
}  // namespace maquette::bundle
