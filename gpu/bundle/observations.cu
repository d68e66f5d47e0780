#include "core/bundle/camera_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::bundle {
namespace {

constexpr int kStagingThreads = 64;
/// Odd, so that the threads that each walk one staged row meet in no bank.
constexpr int kStagingPitch = kStagingThreads + 1;
constexpr int kEntriesPerThread = ceilDiv((kSlots + 2) * 16, kStagingThreads);
constexpr int kPointThreads = 128;

/// The two pairs of staged rows whose products make up an entry of a camera's sums.
struct StagedRows {
    int left, leftStep, right;
};

__device__ StagedRows rowsOf(BlockShape shape, int entry) {
    const int row = entry / shape.stride, column = entry % shape.stride;
    if (row < shape.width) return {row, shape.stride, 2 * shape.stride + column};
    return row == shape.width ? StagedRows{4 * shape.stride, 1, column}
                              : StagedRows{column, shape.stride, column};
}

/// A thread stages one observation; then it owns a few entries of the sums, and walks all that was staged.
template <class T>
__global__ void __launch_bounds__(kStagingThreads)
    sumSegments(const __grid_constant__ SumSegments<T> kernel) {
    extern __shared__ double memory[];
    T* const staged = reinterpret_cast<T*>(memory);
    const Segment segment = kernel.at.tracks.segments[blockIdx.x];
    const BlockShape shape = kernel.shape;
    T sums[kEntriesPerThread] = {};
    for (int first = segment.begin; first < segment.end; first += kStagingThreads) {
        const int count = minOf(int(kStagingThreads), segment.end - first);
        if (int(threadIdx.x) < count)
            kernel.stage(kernel.at.frames[segment.camera].camera,
                         kernel.at.tracks.byCamera[first + threadIdx.x], staged + threadIdx.x, kStagingPitch);
        __syncthreads();
        MAQUETTE_UNROLL
        for (int k = 0; k < kEntriesPerThread; ++k) {
            const int entry = k * kStagingThreads + threadIdx.x;
            if (entry >= shape.sumsSize()) continue;
            const StagedRows rows = rowsOf(shape, entry);
            const T *left = staged + rows.left * kStagingPitch, *right = staged + rows.right * kStagingPitch;
            const T *leftY = left + rows.leftStep * kStagingPitch,
                    *rightY = right + shape.stride * kStagingPitch;
            T sum = 0;
            for (int i = 0; i < count; ++i) sum += left[i] * right[i] + leftY[i] * rightY[i];
            sums[k] += sum;
        }
        __syncthreads();
    }
    MAQUETTE_UNROLL
    for (int k = 0; k < kEntriesPerThread; ++k)
        if (const int entry = k * kStagingThreads + threadIdx.x; entry < shape.sumsSize())
            kernel.segmentSums[std::size_t(blockIdx.x) * shape.sumsSize() + entry] = sums[k];
}

template <class T>
void launchSumSegments(CudaBackend& cuda, const SumSegments<T>& kernel) {
    const std::size_t shared = sizeof(T) * kernel.stagedCount() * kStagingPitch;
    sumSegments<<<kernel.at.tracks.segments.count(), kStagingThreads, shared, cuda.stream()>>>(kernel);
}

// No entry of a block exceeds the root of the product of its two diagonal entries. Divided by that it can be
// summed in 64-bit fixed point, which is finer than a double and does not depend on the order of the atomics.
// Each of the two factors is a power of two, so that scaling rounds nothing.
__device__ int fixedPointExponent(Span<const double> cameraSums, BlockShape shape, int camera, int column) {
    const double diagonal = cameraSums[std::size_t(camera) * shape.sumsSize() + shape.diagonalAt() + column];
    const int exponent = (__double2hiint(diagonal) >> 20 & 0x7ff) - 1023;
    return clampTo(29 - (exponent >> 1), -60, 60);
}

__device__ float powerOfTwo(int exponent) {
    return __int_as_float((127 + exponent) << 23);
}

/// A warp takes an observation, and a lane some entries of its blocks with those before it in the track.
template <class T>
__global__ void __launch_bounds__(kBlockSize) multiplyPairs(const __grid_constant__ MultiplyPairs<T> kernel) {
    const TrackView& tracks = kernel.tracks;
    const int own = blockIdx.x * (kBlockSize / kWarpSize) + threadIdx.x / kWarpSize;
    if (own >= tracks.cameraOf.count()) return;
    const int camera = tracks.cameraOf[own], stride = kernel.shape.stride, width = kernel.shape.width;
    if (!kernel.index.hasRow(camera)) return;
    const int first = tracks.pointStart[tracks.pointOf[own]];
    auto* const blocks = reinterpret_cast<unsigned long long*>(kernel.blocks.data);
    for (int entry = threadIdx.x % kWarpSize; entry < width * width; entry += kWarpSize) {
        const int row = entry / width, column = entry % width;
        const T* left = &kernel.couplings[std::size_t(own) * 3 * stride + row];
        const T rowScale = powerOfTwo(fixedPointExponent(kernel.cameraSums, kernel.shape, camera, row));
        const Vec3<T> a = Vec3<T>{left[0], left[stride], left[2 * stride]} * rowScale;
        for (int other = first; other < own; ++other) {
            const int otherCamera = tracks.cameraOf[other], block = kernel.index(camera, otherCamera);
            if (block < 0) continue;
            const T* right = &kernel.couplings[std::size_t(other) * 3 * stride + column];
            const T scale =
                powerOfTwo(fixedPointExponent(kernel.cameraSums, kernel.shape, otherCamera, column));
            const T product = dot(a, Vec3<T>{right[0], right[stride], right[2 * stride]}) * scale;
            atomicAdd(blocks + std::size_t(block) * kernel.shape.size() + row * stride + column,
                      static_cast<unsigned long long>(llrint(product)));
        }
    }
}

__global__ void leaveFixedPoint(Span<const double> cameraSums, BlockShape shape, Span<const Vec2i> pairs,
                                Span<double> blocks) {
    const Vec2i pair = pairs[blockIdx.x];
    const int exponent = fixedPointExponent(cameraSums, shape, pair.x, threadIdx.y) +
                         fixedPointExponent(cameraSums, shape, pair.y, threadIdx.x);
    double& entry = blocks[std::size_t(blockIdx.x) * shape.size() + threadIdx.y * shape.stride + threadIdx.x];
    entry = double(__double_as_longlong(entry)) * powerOfTwo(-exponent);
}

template <class T>
void launchMultiplyPairs(CudaBackend& cuda, const MultiplyPairs<T>& kernel) {
    cuda.fill(kernel.blocks.data, 0, kernel.blocks.size * sizeof(double));
    multiplyPairs<<<ceilDiv(kernel.tracks.cameraOf.count(), kBlockSize / kWarpSize), kBlockSize, 0,
                    cuda.stream()>>>(kernel);
    leaveFixedPoint<<<kernel.pairs.count(), dim3(kernel.shape.stride, kernel.shape.width), 0,
                      cuda.stream()>>>(kernel.cameraSums, kernel.shape, kernel.pairs, kernel.blocks);
}

/// A warp takes a segment.
template <class T>
__global__ void __launch_bounds__(kPointThreads)
    projectResponses(const __grid_constant__ ProjectResponses<T> kernel) {
    const int index = blockIdx.x * (kPointThreads / kWarpSize) + threadIdx.x / kWarpSize,
              lane = threadIdx.x % kWarpSize;
    if (index >= kernel.products.count()) return;  // The whole warp leaves.
    const Segment segment = kernel.at.tracks.segments[index];
    SlotValues<T> sum;
    for (int i = segment.begin + lane; i < segment.end; i += kWarpSize)
        kernel.add(kernel.at.frames[segment.camera], kernel.at.tracks.byCamera[i], sum);
    MAQUETTE_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
        const T total = warpSum(sum[slot]);
        if (lane == slot) kernel.products[index][slot] = total;
    }
}

template <class T>
void launchProjectResponses(CudaBackend& cuda, const ProjectResponses<T>& kernel, int count) {
    projectResponses<<<ceilDiv(count, kPointThreads / kWarpSize), kPointThreads, 0, cuda.stream()>>>(kernel);
}

template <class T>
KernelSet kernelsIn() {
    return {summed<EvaluateCost<T>>(),
            perElement<MakeFrames<T>>(),
            perElement<SpreadStep<T>>(),
            perElement<FactorisePoints<T>, kPointThreads>(),
            summed<MovePoints<T>>(),
            perElement<RespondToCameras<T>, kPointThreads>(),
            tuned<SumSegments<T>, launchSumSegments<T>>(),
            tuned<MultiplyPairs<T>, launchMultiplyPairs<T>>(),
            tuned<ProjectResponses<T>, launchProjectResponses<T>>()};
}

[[maybe_unused]] const KernelSet kFloatKernels = kernelsIn<float>();
[[maybe_unused]] const KernelSet kDoubleKernels = kernelsIn<double>();

}  // namespace
}  // namespace maquette::bundle
