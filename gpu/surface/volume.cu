#include "core/surface/bricks.h"
#include "core/surface/volume_part.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::surface {
namespace {

const KernelSet kKernels{perElement<MarkRuns>(),         perElement<ListRuns>(),
                         perElement<Pack<Key>>(),        perElement<Pack<std::uint32_t>>(),
                         perElement<ChooseViews, 64>(),  perElement<DrawProbes>(),
                         perElement<KeySamples>(),       perElement<KeepOccupied>(),
                         perElement<FindLevelStarts>(),  perElement<KeyMembers>(),
                         perElement<MergeMembers>(),     perElement<ProposeBricks>(),
                         perElement<PlaceBricks>(),      perElement<LinkBricks>(),
                         perElement<GrowTile>(),         perElement<ListTile>(),
                         perElement<ListBrickCentres>(), perElement<FitCells>(),
                         perElement<RelaxRows>(),        perElement<CountContour, 64>(),
                         perElement<WriteContour, 64>()};

const KernelSet kTileKernels{
    perElement<MarkBricks>(),         perElement<CopyBricks>(),   perElement<MarkSamples>(),
    perElement<MarkAccepted>(),       perElement<ProbeSamples>(), perElement<FindFreeCells, 64>(),
    perElement<LookUpFreeCells>(),    perElement<NameVertices>(), perElement<ClaimFaces>(),
    perElement<MarkSharedVertices>(), perElement<Pack<Vec2f>>()};

}  // namespace
}  // namespace maquette::surface
