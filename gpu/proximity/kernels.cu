#include "core/proximity/feet.h"
#include "core/proximity/tree_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::proximity {
namespace {

const KernelSet kKernels{perElement<BoundPoints, 64>(), perElement<CodeItems>(),  perElement<GatherCorners>(),
                         perElement<CountChildren>(),   perElement<SplitNodes>(), perElement<BoundNodes>(),
                         perElement<FindFeet, 64>()};

}  // namespace
}  // namespace maquette::proximity
