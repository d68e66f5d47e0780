#include "core/matching/guided_kernels.h"
#include "core/matching/retrieval_kernels.h"
#include "core/matching/snapshot_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

/// A block stays within one pair.
template <class Body>
KernelEntry perQuery() {
    return perPixel<Body, kBlockSize, 1>();
}

const KernelSet kKernels{
    perElement<StartFates>(),        perElement<TestDistances>(),   perElement<FlagKept>(),
    perElement<CountKept>(),         perQuery<ListKept>(),          perQuery<PlanReturn>(),
    perQuery<TestReturn>(),          perQuery<SetStillAside>(),     perQuery<TestGeometry>(),
    perQuery<SettleWeakPairs>(),     perQuery<FindNearestInBand>(), perQuery<AdoptGuided>(),
    perElement<ClearInlierCounts>(), perElement<DescribeMatches>()};

const KernelSet kRetrievalKernels{perElement<PickWords>(), perElement<KeyByWord>(), perElement<CastVotes>()};

}  // namespace
}  // namespace maquette
