#include "core/surface/backs.h"
#include "core/surface/fairing.h"
#include "core/surface/fit.h"
#include "core/surface/round_off.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::surface {
namespace {

const KernelSet kKernels{
    perElement<NumberElements>(), perElement<CountWedges>(),      perElement<PlaceWedges>(),
    perElement<SortWedges>(),     perElement<VertexNormals>(),    perElement<WeighVertices, 128>(),
    perElement<JoinGaps>(),       perElement<CountGaps>(),        perElement<MeasureGaps>(),
    perElement<JudgeVertices>(),  perElement<DropFaces>(),        perElement<RepairVertices>(),
    perElement<JoinPieces>(),     perElement<MeasurePieces>(),    perElement<CountSurvivors>(),
    perElement<Pack<Vec3f>>(),    perElement<Pack<Evidence>>(),   perElement<Pack<int>>(),
    perElement<Pack<float>>(),    perElement<PackFaces>(),        perElement<StartFairing>(),
    perElement<Diffuse>(),        perElement<AdoptDiffused>(),    perElement<FollowNormals>(),
    perElement<PolishVertices>(), perElement<DescribeVertices>(), perElement<ListLivingFaces>(),
    perElement<CountSides>(),     perElement<BlurSides>(),        perElement<DropBackFaces>(),
    perElement<RoundVertices>(),  perElement<RoundPositions>(),   summed<SumFit>()};

}  // namespace
}  // namespace maquette::surface
