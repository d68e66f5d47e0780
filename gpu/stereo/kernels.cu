#include "core/stereo/filter_kernels.h"
#include "core/stereo/fusion_kernels.h"
#include "core/stereo/guess_kernels.h"
#include "core/stereo/level_kernels.h"
#include "core/stereo/noise.h"
#include "core/stereo/pyramid_kernels.h"
#include "core/stereo/sky_kernels.h"
#include "core/stereo/undistort_kernel.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::stereo {
namespace {

const KernelSet kKernels{
    perPixel<Undistort>(),
    perPixel<CutOut>(),
    summed<SumBrightness>(),
    summed<SumBlackFrame>(),
    summed<CountPlainBlocks>(),
    perPixel<MakeTexels>(),
    perPixel<HalveTexels>(),
    perPixel<PairLuma>(),
    perPixel<StartFromSeeds>(),
    perPixel<StartFromCoarser>(),
    perPixel<FinishLevel>(),
    perPixel<ShowEstimates>(),
    summed<SumEstimates>(),
    perPixel<KeepConfirmed>(),
    perPixel<StartPatches>(),
    perPixel<JoinPatches>(),
    perElement<CountPatches>(),
    perElement<DropSmallPatches>(),
    perPixel<FusePixels>(),
    perElement<CompactPoints>(),
    perElement<RoundDepths>(),
    summed<CountDepths>(),
    perElement<ShowDetails>(),
    perPixel<StartSky>(),
    perPixel<JoinSky>(),
    perPixel<MeasureSky>(),
    perPixel<JudgeSky>(),
    perPixel<MarkSky>(),
    perPixel<CountFineDepths>(),
    perPixel<KeepRough>(),
    perPixel<AddRough>(),
    perPixel<PlaceAnchors>(),
    perPixel<FitGuesses, 16, 4>(),
    perPixel<DropLoneGuesses>(),
    perPixel<AgreeOnGuesses, 16, 4>(),
    perPixel<WriteGuesses>(),
};

}  // namespace
}  // namespace maquette::stereo
