// A warp draws a square of 8 by 8 pixels, two for each lane, and never waits for the tile's other three.
#include <cub/block/block_scan.cuh>

#include "core/splat/draw_kernels.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::splat {

template <>
struct Maths<float> {
    static __device__ __forceinline__ float exp2(float power) {
        float result;
        asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(power));
        return result;
    }
    static __device__ __forceinline__ float abs(float value) { return fabsf(value); }
    static __device__ __forceinline__ float quotient(float above, float below) {
        float inverse;
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(below));
        return above * inverse;
    }
};

namespace {

constexpr int kLanesPerSprite = 8;

/// The number of visible splats is known only here, so a grid that fills the card strides over them.
__global__ void __launch_bounds__(kBlockSize) listKernel(const __grid_constant__ TileLists lists) {
    const unsigned thread = blockIdx.x * kBlockSize + threadIdx.x, count = unsigned(lists.visibleCount());
    for (unsigned slot = thread / kLanesPerSprite; slot < count;
         slot += gridDim.x * (kBlockSize / kLanesPerSprite)) {
        const int index = lists.visible[slot];
        const Sprite sprite = lists.sprites[index];
        const Vec2i first = lists.tileAt(sprite.centre - sprite.reach);
        const Vec2i size = lists.tileAt(sprite.centre + sprite.reach) - first + Vec2i{1, 1};
        const Atomic64 key = TileLists::keyOf(sprite.depth, index);
        // Several atomics are under way before the first is waited for.
        constexpr int kAtOnce = 4;
        for (int start = int(thread % kLanesPerSprite); start < size.x * size.y;
             start += kAtOnce * kLanesPerSprite) {
            constexpr Atomic64 kNowhere = ~Atomic64{0};
            Atomic64 places[kAtOnce];
#pragma unroll
            for (int k = 0; k < kAtOnce; ++k) {
                const int at = start + k * kLanesPerSprite;
                places[k] = kNowhere;
                if (at >= size.x * size.y) continue;
                const Vec2i tile = first + Vec2i{at % size.x, at / size.x};
                if (sprite.touches(tile * kTileSide, kTileSide))
                    places[k] = atomicAdd(&lists.counters[tile.y * lists.tiles.x + tile.x].value, 1);
            }
            if (lists.keys.empty()) continue;
#pragma unroll
            for (const Atomic64 place : places)
                if (place != kNowhere) lists.keys[place] = key;
        }
    }
}

void launchList(CudaBackend& cuda, const ListSprites& job) {
    constexpr int kBlocksPerProcessor = 12;
    listKernel<<<cuda.properties().multiProcessorCount * kBlocksPerProcessor, kBlockSize, 0, cuda.stream()>>>(
        job.lists);
}

constexpr int kScanThreads = 1024;

__global__ void __launch_bounds__(kScanThreads) startKernel(const __grid_constant__ TileLists lists) {
    using Scan = cub::BlockScan<Atomic64, kScanThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scratch;
    const int count = lists.tileCount();
    Atomic64 before = 0;
    for (int first = 0; first < count; first += kScanThreads) {
        const int tile = first + int(threadIdx.x);
        Atomic64 start = tile < count ? lists.counters[tile].value : 0, sum = 0;
        Scan(scratch).ExclusiveSum(start, start, sum);
        if (tile < count) lists.starts[tile] = lists.counters[tile].value = before + start;
        before += sum;
        __syncthreads();
    }
    if (threadIdx.x > 0) return;
    lists.starts[count] = before;
    lists.starts[count + 1] = lists.visibleCount();
}

void launchStart(CudaBackend& cuda, const StartTiles& job) {
    startKernel<<<1, kScanThreads, 0, cuda.stream()>>>(job.lists);
}

constexpr unsigned kSortThreads = 256, kSharedKeys = 4096;

/// One layer of a bitonic network in which every pair rises, so that the keys past the end need not exist.
/// A key meets the one whose index differs by `mask`, of which `gap` is the highest bit.
__device__ __forceinline__ void orderPairs(Atomic64* keys, unsigned count, unsigned gap, unsigned mask) {
    for (unsigned pair = threadIdx.x;; pair += kSortThreads) {
        const unsigned low = 2 * pair - (pair & (gap - 1)), high = low ^ mask;
        if (low >= count) break;
        if (high >= count) continue;
        const Atomic64 a = keys[low], b = keys[high];
        if (a > b) keys[low] = b, keys[high] = a;
    }
    // A warp has runs of 64 keys to itself, so it need not wait between layers that stay within them.
    gap > kWarpSize || gap == 1 ? __syncthreads() : __syncwarp();
}

__device__ __forceinline__ void mergeFrom(Atomic64* keys, unsigned count, unsigned widestGap) {
    for (unsigned gap = widestGap; gap > 0; gap /= 2) orderPairs(keys, count, gap, gap);
}

__global__ void __launch_bounds__(kSortThreads) sortKernel(const __grid_constant__ TileLists lists) {
    __shared__ Atomic64 near[kSharedKeys];
    Atomic64* const keys = lists.keys.data + lists.starts[blockIdx.x];
    const auto count = unsigned(lists.starts[blockIdx.x + 1] - lists.starts[blockIdx.x]);
    const auto inPieces = [&](const auto& work) {
        for (unsigned first = 0; first < count; first += kSharedKeys) {
            const unsigned length = minOf(kSharedKeys, count - first);
            for (unsigned i = threadIdx.x; i < length; i += kSortThreads) near[i] = keys[first + i];
            __syncthreads();
            work(length);
            for (unsigned i = threadIdx.x; i < length; i += kSortThreads) keys[first + i] = near[i];
            __syncthreads();
        }
    };
    inPieces([&](unsigned length) {
        for (unsigned run = 1; run < length; run *= 2) {
            orderPairs(near, length, run, 2 * run - 1);
            mergeFrom(near, length, run / 2);
        }
    });
    for (unsigned run = kSharedKeys; run < count; run *= 2) {
        orderPairs(keys, count, run, 2 * run - 1);
        for (unsigned gap = run / 2; gap >= kSharedKeys; gap /= 2) orderPairs(keys, count, gap, gap);
        inPieces([&](unsigned length) { mergeFrom(near, length, kSharedKeys / 2); });
    }
}

void launchSort(CudaBackend& cuda, const SortTiles& job) {
    sortKernel<<<job.lists.tileCount(), kSortThreads, 0, cuda.stream()>>>(job.lists);
}

constexpr int kSquareSide = 8, kSquares = square(kTileSide / kSquareSide),
              kTileThreads = kSquares * kWarpSize;
constexpr int kRowsApart = kSquareSide / 2;  ///< A lane's two pixels.

/// The sprites that touch a square, of the next 32 of its tile's. A blank one makes their number even.
struct Batch {
    Sprite sprites[kWarpSize];
    int indices[kWarpSize];
};

struct Square {
    int lane = int(threadIdx.x % kWarpSize), warp = int(threadIdx.x / kWarpSize);
    Vec2i corner, pixel;

    __device__ explicit Square(const TileLists& lists)
        : corner(lists.cornerOf(int(blockIdx.x)) + Vec2i{warp % 2, warp / 2} * kSquareSide),
          pixel(corner + Vec2i{lane % kSquareSide, lane / kSquareSide}) {}

    /// Calls `visit(batch, first)` for each two sprites from front to back, while `isOpen()` in any lane.
    template <class IsOpen, class Visit>
    __device__ __forceinline__ void eachPair(const TileLists& lists, const IsOpen& isOpen,
                                             const Visit& visit) const {
        alignas(Batch) __shared__ std::byte batches[kSquares][sizeof(Batch)];
        Batch& batch = *reinterpret_cast<Batch*>(batches[warp]);
        const Atomic64* const keys = lists.keys.data + lists.starts[blockIdx.x];
        const int count = int(lists.starts[blockIdx.x + 1] - lists.starts[blockIdx.x]);
        const auto indexAt = [&](int at) { return at < count ? TileLists::splatOf(keys[at]) : -1; };
        // The next sprite, and the index after that, are on their way while a batch is drawn.
        int index = indexAt(lane), nextIndex = indexAt(lane + kWarpSize);
        Sprite sprite = index < 0 ? Sprite{} : lists.sprites[index];
        for (int first = 0; first < count && __any_sync(kAllLanes, isOpen()); first += kWarpSize) {
            const bool touches = index >= 0 && sprite.touches(corner, kSquareSide);
            const unsigned touching = __ballot_sync(kAllLanes, touches);
            const int size = __popc(touching);
            if (touches) {
                const int place = __popc(touching & ((1U << lane) - 1));
                batch.sprites[place] = sprite;
                batch.indices[place] = index;
            }
            if (lane == 0 && size % 2 == 1) batch.sprites[size] = {.peak = 2 * kLog2Faintest};
            index = nextIndex;
            nextIndex = indexAt(first + 2 * kWarpSize + lane);
            if (index >= 0) sprite = lists.sprites[index];
            __syncwarp();
            for (int at = 0; at < size; at += 2) visit(batch, at);
            __syncwarp();
        }
    }
};

__global__ void __launch_bounds__(kTileThreads) blendKernel(const __grid_constant__ BlendSprites job) {
    const Square square(job.lists);
    const int x = square.pixel.x, y = square.pixel.y;
    const Vec2f centre{float(x) + 0.5f, float(y) + 0.5f};
    PixelBlend<float> upper{job.image.contains(x, y) ? 1.0f : 0.0f},
        lower{job.image.contains(x, y + kRowsApart) ? 1.0f : 0.0f};
    square.eachPair(
        job.lists, [&] { return maxOf(upper.clear, lower.clear) > kOpaque; },
        [&](const Batch& batch, int first) {
#pragma unroll
            for (int k = 0; k < 2; ++k) {
                const Sprite sprite = batch.sprites[first + k];
                const Vec2f offset = centre - sprite.centre;
                upper.add(sprite, offset.x, offset.y);
                lower.add(sprite, offset.x, offset.y + kRowsApart);
            }
        });
    if (job.image.contains(x, y)) job.store(x, y, upper);
    if (job.image.contains(x, y + kRowsApart)) job.store(x, y + kRowsApart, lower);
}

void launchBlend(CudaBackend& cuda, const BlendSprites& job) {
    blendKernel<<<job.lists.tileCount(), kTileThreads, 0, cuda.stream()>>>(job);
}

/// Adds up each of the values over the warp, and leaves each total in one lane. At every exchange a lane
/// keeps half of its values and hands over the others, so 22 totals take 23 shuffles and not 110.
template <int Count, int Distance = kWarpSize / 2>
__device__ __forceinline__ float spreadTotals(const float (&values)[Count], int lane) {
    constexpr int kKept = (Count + 1) / 2;
    const bool keepsUpper = (lane & Distance) != 0;
    float kept[kKept];
#pragma unroll
    for (int i = 0; i < kKept; ++i) {
        const float low = values[i], high = i + kKept < Count ? values[i + kKept] : 0;
        kept[i] = (keepsUpper ? high : low) + __shfl_xor_sync(kAllLanes, keepsUpper ? low : high, Distance);
    }
    if constexpr (Distance == 1)
        return kept[0];
    else
        return spreadTotals<kKept, Distance / 2>(kept, lane);
}

__global__ void __launch_bounds__(kTileThreads) unblendKernel(const __grid_constant__ UnblendSprites job) {
    static_assert(kSpriteSumCount == 11, "in each half of the warp, three lanes in four get the totals");
    const Square square(job.lists);
    const int x = square.pixel.x, y = square.pixel.y, lane = square.lane;
    const Vec2f centre{float(x) + 0.5f, float(y) + 0.5f};
    const int ownSprite = lane / 16, ownSum = lane % 16 / 4 * 3 + lane % 4;
    PixelUnblend<float> upper = job.load(x, y), lower = job.load(x, y + kRowsApart);
    square.eachPair(
        job.lists, [&] { return maxOf(upper.clear, lower.clear) > kOpaque; },
        [&](const Batch& batch, int first) {
            float sums[2 * kSpriteSumCount];
#pragma unroll
            for (float& sum : sums) sum = -0.0f;  // Unlike adding to +0, adding to this needs no instruction.
#pragma unroll
            for (int k = 0; k < 2; ++k) {
                const Sprite sprite = batch.sprites[first + k];
                const Vec2f offset = centre - sprite.centre;
                upper.add(sprite, offset.x, offset.y, sums + k * kSpriteSumCount);
                lower.add(sprite, offset.x, offset.y + kRowsApart, sums + k * kSpriteSumCount);
            }
            // The blank sprite's totals are zero, and so are those of the lanes that get none.
            if (const float total = spreadTotals(sums, lane); std::abs(total) > 0)
                job.sums[batch.indices[first + ownSprite]].add(ownSum, total);
        });
}

void launchUnblend(CudaBackend& cuda, const UnblendSprites& job) {
    unblendKernel<<<job.lists.tileCount(), kTileThreads, 0, cuda.stream()>>>(job);
}

const KernelSet kKernels{perElement<ProjectSplats>(),        tuned<ListSprites, launchList>(),
                         tuned<StartTiles, launchStart>(),   tuned<SortTiles, launchSort>(),
                         tuned<BlendSprites, launchBlend>(), tuned<UnblendSprites, launchUnblend>(),
                         perPixel<DevelopSplats>()};

}  // namespace
}  // namespace maquette::splat
