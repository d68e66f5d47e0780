#include "core/refine/descent.h"
#include "core/refine/even.h"
#include "core/refine/figures.h"
#include "core/refine/refine_tiles.h"
#include "core/refine/repair.h"
#include "core/refine/short_edges.h"
#include "core/refine/split.h"
#include "core/refine/survey.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::refine {
namespace {

const KernelSet kPhotoKernels{perElement<MakeLuma>(),          perElement<ExpandLuma>(),
                              perPixel<HalveLuma>(),           perPixel<KeepClearPixels>(),
                              perElement<MeasurePixels>(),     perPixel<RatePairs, 32, 1>(),
                              perElement<MaskOtherTiles, 32>()};

const KernelSet kTileKernels{perElement<StartRings>(), perElement<GrowHalo>(), perElement<MarkPatch>(),
                             perElement<TakePatchTraits>()};

const KernelSet kMeshKernels{perElement<StartTraits>(),
                             perElement<ListTraits>(),
                             perElement<JoinCorners>(),
                             perElement<SizePieces>(),
                             perElement<FindLargestParts>(),
                             perElement<DropScraps>(),
                             perElement<MarkKept>(),
                             perElement<surface::Pack<Trait>>(),
                             perElement<DropEmptyFaces>(),
                             perElement<DropRepeatedEdges>(),
                             perElement<DropFoldedFaces>(),
                             perElement<CountPinches>(),
                             perElement<PartPinches>(),
                             perElement<CountHoles>(),
                             perElement<FillHoles>(),
                             perElement<surface::PlaceBids<ShortEdges>>(),
                             perElement<surface::DecideBids<ShortEdges>>(),
                             perElement<surface::ApplyCollapses<ShortEdges>>(),
                             perElement<CountCuts>(),
                             perElement<PlaceCuts>(),
                             perElement<FindMiddles>(),
                             perElement<CutFaces>(),
                             perElement<ProposeTurns>(),
                             perElement<TurnEdges>(),
                             perElement<SlideVertices>(),
                             perElement<MarkFolds>(),
                             perElement<OpenFolds>(),
                             perElement<FaceNormals>(),
                             perElement<MarkFlips>(),
                             perElement<HoldBack>()};

const KernelSet kDescentKernels{perElement<WeighLinks>(),       perElement<SetBalances>(),
                                perElement<BendHinges>(),       perElement<RelaxSteps>(),
                                perElement<AimVertices>(),      perElement<MoveVertices>(),
                                summed<SumFigures>(),           perElement<RateVertices>(),
                                perElement<DescribeVertices>(), perElement<UndoShifts>()};

}  // namespace
}  // namespace maquette::refine
