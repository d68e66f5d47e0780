#include "core/map/field_kernels.h"
#include "core/map/height_kernels.h"
#include "core/map/paint_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::maps {
namespace {

const KernelSet kKernels{perElement<SampleCloud>(), perElement<BoundRuns>(),      perElement<FindLows>(),
                         perElement<TallyGround>(), perElement<ClassifyPoints>(), perElement<FindTops>(),
                         perElement<TallyLayers>(), perPixel<MeanLayers>(),       perPixel<SpreadExtreme>(),
                         perPixel<HalveField>(),    perPixel<FillFromHalved>(),   perPixel<RelaxField>(),
                         perPixel<BlurField>(),     perElement<WeighLows>(),      perPixel<SettleLows>(),
                         perPixel<StartLows>(),     perPixel<ExtendSurface>(),    perPixel<KeepWhereKnown>(),
                         perPixel<MarkObjects>(),   perPixel<TakeGround>(),       perPixel<FillBackdrop>(),
                         perPixel<FillGaps>(),      perPixel<SmoothFill>(),       perPixel<SmoothLayers>(),
                         perPixel<FinishBlock>(),   perPixel<SurveyPhoto>(),      perElement<SamplePlan>(),
                         perPixel<JudgeSeams>(),    perPixel<PicturePlan>(),      perPixel<ChooseViews>(),
                         perPixel<PlacePixels>(),   perPixel<PaintPhoto>(),       perPixel<FinishPixels>()};

}  // namespace
}  // namespace maquette::maps
