#include "core/texture/atlas_kernels.h"
#include "core/texture/choice_kernels.h"
#include "core/texture/sky_mask.h"
#include "core/texture/survey_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::texture {
namespace {

const KernelSet kChoosing{perPixel<MaskSky>(),
                          perElement<ForgetSkyFaces>(),
                          perElement<FindNeighbours>(),
                          perElement<SmoothNormals>(),
                          perElement<SurveyFaces, 128>(),
                          perElement<MarkSighted>(),
                          perElement<ListSightings>(),
                          perElement<AddSightings>(),
                          perElement<SampleFaces>(),
                          perElement<DoubtCandidates, 128>(),
                          perElement<SpreadDoubts>(),
                          perElement<SettleCosts>(),
                          perElement<RelabelFaces>(),
                          perElement<JoinAlike>(),
                          perElement<FindRoots>(),
                          perElement<OfferLabels>(),
                          perElement<WeighMoves>(),
                          perElement<VetoMoves>(),
                          perElement<MoveCharts>(),
                          summed<MeasureChoice>()};

const KernelSet kLevelling{
    perElement<LinkFaces, 128>(), perElement<RelaxOffsets>(),  summed<MeasureSeams>(),
    perElement<MarkUnseen>(),     perElement<StartFill>(),     perElement<SpreadFill>(),
    perElement<AdoptFill>(),      perElement<ColorVertices>(), perElement<LabelBest>()};

const KernelSet kPainting{
    summed<MeasureUnseen>(),      perElement<FlattenFaces>(),    perElement<MarkRoots>(),
    perElement<BoundPieces>(),    perElement<PlaceFaces, 128>(), perElement<ClaimTexels, 128>(),
    perElement<PaintTexels>(),    perPixel<HalvePainted>(),      perPixel<FillFromCoarser>(),
    perElement<SampleVertices>(), perPixel<PreviewPage>()};

}  // namespace
}  // namespace maquette::texture
