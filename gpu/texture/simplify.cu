#include "core/texture/simplify_bound.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::texture {
namespace {

const KernelSet kKernels{perElement<StartQuadrics>(),
                         perElement<ProposeCollapses, 128>(),
                         perElement<surface::PlaceBids<CheapEdges>>(),
                         perElement<surface::DecideBids<CheapEdges>>(),
                         perElement<surface::ApplyCollapses<CheapEdges>>(),
                         perElement<PlaceWitnesses>(),
                         perElement<MarkWinners>(),
                         perElement<AskWitnesses, 128>(),
                         summed<ObeyVetoes>(),
                         perElement<MoveWitnesses>(),
                         summed<MeasureDistances>(),
                         perElement<MarkSurvivors>(),
                         perElement<MarkUsedVertices>(),
                         perElement<RenumberCorners>(),
                         perElement<surface::Pack<Vec3i>>(),
                         perElement<surface::Pack<Rgba8>>()};

}  // namespace
}  // namespace maquette::texture
