// A whole alignment is one launch, with a block on each multiprocessor. After each iteration a block posts
// its sums, reads everyone's, and solves the same system as all the others. A posted number is its own signal
// of arrival, so there is no fence, and each block's pixels stay in its L1 cache from one iteration to the
// next.
#include "core/icp/depth_pyramid_kernels.h"
#include "core/icp/projective_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::icp {
namespace {

constexpr int kThreads = 512;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kSlots = MotionSums::kCount;
static_assert(kSlots == kWarpSize);
/// No arithmetic gives this NaN.
constexpr unsigned kNotPosted = 0xffffffffU;
/// Posts that a lane waits for at once.
constexpr int kBatch = 9;

/// Lane i gets the warp's total of slot i. Each exchange halves the slots that a lane still holds.
template <int Half = kSlots / 2>
__device__ __forceinline__ float transposingSum(MotionSums& sums, int lane) {
    const bool upper = (lane & Half) != 0;
    MAQUETTE_UNROLL
    for (int i = 0; i < Half; ++i) {
        const float kept = upper ? sums[i + Half] : sums[i], given = upper ? sums[i] : sums[i + Half];
        sums[i] = kept + __shfl_xor_sync(kAllLanes, given, Half);
    }
    if constexpr (Half > 1)
        return transposingSum<Half / 2>(sums, lane);
    else
        return sums[0];
}

/// The first warp's lanes get the totals over all warps.
__device__ __forceinline__ float acrossWarps(float own, float (&parts)[kWarps][kSlots], int warp, int lane) {
    parts[warp][lane] = own;
    __syncthreads();
    float total = 0;
    if (warp == 0) {
        MAQUETTE_UNROLL
        for (int i = 0; i < kWarps; ++i) total += parts[i][lane];
    }
    return total;
}

/// A block takes a run of whole pixels in reading order, so that its partners lie together too.
__device__ __forceinline__ MotionSums sumPixels(const PairRules& rules, const Rigid3f& pose,
                                                float brightness) {
    const int width = rules.source.camera.width, count = width * rules.source.camera.height;
    const int share = ceilDiv(count, int(gridDim.x)), end = minOf(count, int(blockIdx.x + 1) * share);
    const int first = int(blockIdx.x) * share + int(threadIdx.x);
    const int rowsAhead = kThreads / width, columnsAhead = kThreads % width;
    MotionSums sums;
    int y = first / width, x = first % width;
#pragma unroll 2
    for (int i = first; i < end; i += kThreads) {
        const Texel<float> source = rules.source.texels[i];
        addPair(sums, rules, pairUp(rules, pose, float(x), float(y), source, FetchTexel{}), source.hasColor,
                brightness);
        x += columnsAhead;
        y += rowsAhead + (x >= width ? 1 : 0);
        x -= x >= width ? width : 0;
    }
    return sums;
}

/// This warp's share of the blocks' posts for one slot, added in a fixed order.
__device__ __forceinline__ float collect(const volatile unsigned* posts, int warp, int lane) {
    float total = 0;
    for (unsigned first = warp; first < gridDim.x; first += kBatch * kWarps) {
        unsigned bits[kBatch];
        for (bool waiting = true; waiting;) {
            waiting = false;
            MAQUETTE_UNROLL
            for (int i = 0; i < kBatch; ++i) {
                const unsigned block = first + i * kWarps;
                bits[i] = block < gridDim.x ? posts[block * kSlots + lane] : 0;
            }
            MAQUETTE_UNROLL
            for (int i = 0; i < kBatch; ++i) waiting |= bits[i] == kNotPosted;
        }
        MAQUETTE_UNROLL
        for (int i = 0; i < kBatch; ++i) total += __uint_as_float(bits[i]);
    }
    return total;
}

__global__ void __launch_bounds__(kThreads, 1)
    alignKernel(const __grid_constant__ Align align, unsigned* allPosts) {
    __shared__ float ownParts[kWarps][kSlots], postedParts[kWarps][kSlots];
    __shared__ alignas(16) unsigned char stateBytes[sizeof(AlignState)];
    AlignState& now = *reinterpret_cast<AlignState*>(stateBytes);
    const int warp = threadIdx.x / kWarpSize, lane = threadIdx.x % kWarpSize;
    if (threadIdx.x == 0) now = align.initialState();
    __syncthreads();

    for (int step = 0; step < align.maxSteps && !align.finished(now.iteration); ++step) {
        volatile unsigned* posts = allPosts + std::size_t(step) * gridDim.x * kSlots;
        const Rigid3f pose = now.targetFromSource;
        const PairRules rules = align.levels[align.levelOf(now.iteration)];
        MotionSums sums = sumPixels(rules, pose, now.brightness);
        const float own = acrossWarps(transposingSum(sums, lane), ownParts, warp, lane);
        if (warp == 0) posts[blockIdx.x * kSlots + lane] = isnan(own) ? 0 : __float_as_uint(own);
        const float total = acrossWarps(collect(posts, warp, lane), postedParts, warp, lane);
        if (warp == 0) {
            now.sums[lane] = total;
            __syncwarp();
            if (lane == 0) align.advance(now);
        }
        __syncthreads();
    }
    // Every block has posted by now, and so has read the old state.
    if (blockIdx.x == 0 && threadIdx.x == 0) align.state[0] = now;
}

void launchAlign(CudaBackend& cuda, const Align& align) {
    const int blocks = cuda.properties().multiProcessorCount;
    Buffer<unsigned> posts(cuda, std::size_t(align.maxSteps) * blocks * kSlots);
    posts.fillBytes(0xff);
    Align copy = align;
    unsigned* postData = posts.span().data;
    void* arguments[] = {&copy, &postData};
    // A cooperative launch guarantees that all blocks run at once.
    checkCuda(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(alignKernel), blocks, kThreads, arguments,
                                          0, cuda.stream()),
              "aligning depth images");
}

const KernelSet kKernels{perElement<SmoothDepth>(), perElement<LoadGrey>(),     perElement<SmoothGrey>(),
                         perPixel<HalveLevel>(),    perPixel<MakeTexels>(),     summed<Assess>(),
                         perPixel<DrawPairs>(),     tuned<Align, launchAlign>()};

}  // namespace
}  // namespace maquette::icp
