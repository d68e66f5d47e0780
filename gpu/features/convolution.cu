#include "core/features/convolution_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

constexpr int kTileWidth = 64, kTileHeight = 32;
constexpr int kRun = 8;  ///< Neighbouring results of one thread, which share most of their inputs.
static_assert(kTileWidth * kTileHeight == kBlockSize * kRun);

/// Filters `kRun` neighbours from values that lie `Stride` apart, reading each value once.
template <int Radius, int Stride>
__device__ __forceinline__ void filterRun(const float* values, const Taps& taps, float (&sums)[kRun]) {
    MAQUETTE_UNROLL
    for (int i = 0; i < kRun + 2 * Radius; ++i) {
        const float value = values[i * Stride];
        MAQUETTE_UNROLL
        for (int j = 0; j < kRun; ++j)
            if (i >= j && i - j <= 2 * Radius) sums[j] += taps.weights[i - j] * value;
    }
}

/// Both passes on a tile in shared memory. The pitches are odd, so lanes on different rows use different
/// banks.
template <int Radius, class Pixel>
__global__ void __launch_bounds__(kBlockSize)
    separableKernel(const __grid_constant__ ConvolveSeparable<Pixel> job) {
    constexpr int kColumns = kTileWidth + 2 * Radius, kRows = kTileHeight + 2 * Radius;
    __shared__ float input[kRows][kColumns + 1], halfway[kRows][kTileWidth + 1];
    const int left = blockIdx.x * kTileWidth, top = blockIdx.y * kTileHeight;
    const int width = job.source.width, height = job.source.height;
    if (left >= Radius && top >= Radius && left - Radius + kColumns <= width &&
        top - Radius + kRows <= height) {
        // Without the mirror's branches, all of a thread's loads are in flight at once.
        MAQUETTE_UNROLL
        for (int first = 0; first < kRows * kColumns; first += kBlockSize)
            if (const int i = first + threadIdx.x; i < kRows * kColumns)
                input[i / kColumns][i % kColumns] =
                    float(job.source(left - Radius + i % kColumns, top - Radius + i / kColumns));
    } else {
        for (int i = threadIdx.x; i < kRows * kColumns; i += kBlockSize)
            input[i / kColumns][i % kColumns] =
                float(job.source(mirrored(left - Radius + i % kColumns, width),
                                 mirrored(top - Radius + i / kColumns, height)));
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kRows * (kTileWidth / kRun); i += kBlockSize) {
        const int row = i % kRows, column = i / kRows * kRun;
        float sums[kRun] = {};
        filterRun<Radius, 1>(&input[row][column], job.alongX, sums);
        MAQUETTE_UNROLL
        for (int j = 0; j < kRun; ++j) halfway[row][column + j] = sums[j];
    }
    __syncthreads();
    const int column = threadIdx.x % kTileWidth, row = threadIdx.x / kTileWidth * kRun;
    float sums[kRun] = {};
    filterRun<Radius, kTileWidth + 1>(&halfway[row][column], job.alongY, sums);
    MAQUETTE_UNROLL
    for (int j = 0; j < kRun; ++j)
        if (job.target.contains(left + column, top + row + j))
            job.target(left + column, top + row + j) = sums[j];
}

Taps paddedTo(int radius, const Taps& taps) {
    Taps padded{.radius = radius, .weights = {}};
    for (int i = 0; i <= 2 * taps.radius; ++i) padded.weights[i + radius - taps.radius] = taps.weights[i];
    return padded;
}

/// Launches the first of the compiled radii that holds the taps.
template <class Pixel, int Radius, int... Larger>
void launchSeparable(CudaBackend& cuda, const ConvolveSeparable<Pixel>& job) {
    if constexpr (sizeof...(Larger) > 0)
        if (maxOf(job.alongX.radius, job.alongY.radius) > Radius)
            return launchSeparable<Pixel, Larger...>(cuda, job);
    const dim3 blocks(ceilDiv(job.source.width, kTileWidth), ceilDiv(job.source.height, kTileHeight));
    separableKernel<Radius><<<blocks, kBlockSize, 0, cuda.stream()>>>(ConvolveSeparable<Pixel>{
        job.source, paddedTo(Radius, job.alongX), paddedTo(Radius, job.alongY), job.target});
}

const KernelSet kKernels{
    tuned<ConvolveSeparable<float>, launchSeparable<float, 3, 5, 6, 8, 10, Taps::kMaxRadius>>(),
    tuned<ConvolveSeparable<std::uint8_t>, launchSeparable<std::uint8_t, 3, 8, Taps::kMaxRadius>>(),
    perPixel<Convolve<float>>(), perPixel<Convolve<std::uint8_t>>()};

}  // namespace
}  // namespace maquette
