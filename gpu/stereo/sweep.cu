#include "core/stereo/pixel_matcher.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::stereo {
namespace {

/// `PlainSampler` without a single conversion or comparison, which run at a fraction of the rate of
/// multiply-adds. The window stays in registers.
struct CudaSampler {
    static constexpr float kIntegerBias = 0x1p23f;  ///< Adding it leaves a float's integer in the low bits.
    static constexpr unsigned kIntegerBiasBits = 0x4b000000;

    static __device__ __forceinline__ WindowSums sums(const Window& window,
                                                      const ImageView<const LumaPair>& source,
                                                      const Warp& warp) {
        constexpr WindowPattern kPattern;
        // Positions run from 0 to 1 across the photo, because clamping to that range is free.
        const Vec2f last{float(source.width) - 1.01f, float(source.height) - 1.01f};
        const auto shrink = [scale = Vec2f{1 / last.x, 1 / last.y}](Vec2f v) {
            return Vec2f{v.x * scale.x, v.y * scale.y};
        };
        const Vec2f centre = shrink(warp.centre), alongX = shrink(warp.alongX), alongY = shrink(warp.alongY);
        const LumaPair* pairs = source.data;
        const unsigned pitch = unsigned(source.rowPitch);
        WindowSums result;
#pragma unroll
        for (int i = 0; i < kWindowSamples; ++i) {
            const Vec2f rowStart = centre + alongY * float(kPattern.y[i]);
            const float u = __saturatef(fmaf(alongX.x, float(kPattern.x[i]), rowStart.x));
            const float v = __saturatef(fmaf(alongX.y, float(kPattern.x[i]), rowStart.y));
            const float column = __fmaf_rz(u, last.x, kIntegerBias);
            const float across = fmaf(u, last.x, kIntegerBias - column);
            const unsigned steps = __float_as_uint(fmaf(v, last.y * 256, kIntegerBias));  // 256 to a row.
            const unsigned row = __byte_perm(steps, 0, 0x4421), down = steps & 0xff;
            const LumaPair* at = pairs + (row * pitch + (__float_as_uint(column) - kIntegerBiasBits));
            const unsigned rowWeights = down * 255 + 255;  // The bytes 255 - down and down.
            const float left = __uint_as_float(__dp2a_lo(__ldg(at), rowWeights, kIntegerBiasBits));
            const float right = __uint_as_float(__dp2a_lo(__ldg(at + 1), rowWeights, kIntegerBiasBits));
            const float value =
                fmaf(fmaf(across, right - left, left - kIntegerBias), 1 / (255 * kLumaScale), -window.mean);
            const float weighted = window.weights[i] * value;
            result.sum += weighted;
            result.squares = fmaf(weighted, value, result.squares);
            result.products = fmaf(window.centred[i], value, result.products);
        }
        return result;
    }
};

// A warp covers 16 by 4 pixels: in a source that is turned any way, its samples share few cache lines.
constexpr int kColumns = 8, kRows = 16;

__global__ void __launch_bounds__(kColumns* kRows, 3) sweepKernel(const __grid_constant__ Sweep sweep) {
    const int y = blockIdx.y * kRows + threadIdx.y;
    const int x = 2 * (blockIdx.x * kColumns + threadIdx.x) + sweep.firstColumn(y);
    if (x < sweep.camera.width && y < sweep.camera.height)
        PixelMatcher<OnePixelMatching<CudaSampler>>::update(sweep, {x, y});
}

void launchSweep(CudaBackend& cuda, const Sweep& sweep) {
    const dim3 blocks(ceilDiv(sweep.camera.width, 2 * kColumns), ceilDiv(sweep.camera.height, kRows));
    sweepKernel<<<blocks, dim3(kColumns, kRows), 0, cuda.stream()>>>(sweep);
}

const KernelSet kKernels{tuned<Sweep, launchSweep>()};

}  // namespace
}  // namespace maquette::stereo
