#include "core/base/device_halving.h"
#include "core/base/resample_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

template <class Source, class Target>
KernelSet resampling() {
    return {perPixel<ConvertPixels<Source, Target>>(), perPixel<ResizeByArea<Source, Target>>()};
}

const KernelSet kKernels[] = {resampling<Rgba8, Rgba8>(),
                              resampling<float, float>(),
                              resampling<Rgba8, float>(),
                              resampling<Rgba8, std::uint8_t>(),
                              {perPixel<HalvePixels>()}};

}  // namespace
}  // namespace maquette
