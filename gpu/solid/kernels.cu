#include "core/solid/skin_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::solid {
namespace {

const KernelSet kKernels{perElement<SumDipoles>(),        perElement<FillNodes, 64>(),
                         perElement<MarkDoubtfulNodes>(), perElement<SettleNodes, 64>(),
                         perElement<PackInsides>(),       perElement<CountSkin>(),
                         perElement<ListSkin>(),          perElement<PlaceSkinVertices, 128>()};

}  // namespace
}  // namespace maquette::solid
