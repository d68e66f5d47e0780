#include "core/compare/kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::compare {
namespace {

const KernelSet kKernels{perElement<MeasureDistances, 128>(), perElement<FindContacts, 64>(),
                         summed<SumDistances>(), perElement<KeyMagnitudes>(), perElement<BinDistances>()};

}  // namespace
}  // namespace maquette::compare
