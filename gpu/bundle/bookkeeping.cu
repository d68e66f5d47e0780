#include "core/bundle/direct.h"
#include "core/bundle/iterative.h"
#include "core/bundle/scene_kernels.h"
#include "core/bundle/track_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::bundle {
namespace {

const KernelSet kSetUpKernels{
    perElement<ShiftPoints>(),     perElement<KeyObservations>(),  perElement<GatherObservations>(),
    perElement<FindPointStarts>(), perElement<FindCameraStarts>(), perElement<ListSightings>(),
    perElement<MarkCovisible>(),   perElement<DescribeCameras>(),  perElement<DescribePoints>()};

const KernelSet kSystemKernels{perPixel<SumCameras>(),    perElement<GatherGradient, 64>(),
                               summed<MoveCameras>(),     perPixel<FoldSharedLenses, 32, 1>(),
                               perPixel<AssembleTiles>(), perElement<FactoriseGroups, 32>(),
                               summed<AdvanceSearch>(),   perElement<TurnSearch>(),
                               perElement<SumProducts>(), summed<GatherProduct>()};

}  // namespace
}  // namespace maquette::bundle
