#include <climits>

#include "core/matching/nearest.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette {
namespace {

constexpr int kThreads = 128;
constexpr int kStageWords = 4096;  ///< Targets pass through shared memory 16 KB at a time.

/// One thread for each query, which it keeps in registers.
template <int Words>
__global__ void __launch_bounds__(kThreads) popcountKernel(const Search* searches) {
    constexpr int kStageTargets = kStageWords / Words;
    __shared__ uint4 stage[kStageWords / 4];
    const Search search = searches[blockIdx.y];
    if (int(blockIdx.x) * kThreads >= search.queryCount) return;
    const int i = blockIdx.x * kThreads + threadIdx.x;
    const auto* source = reinterpret_cast<const uint4*>(search.query(min(i, search.queryCount - 1), Words));
    uint4 query[Words / 4];
#pragma unroll
    for (int k = 0; k < Words / 4; ++k) query[k] = source[k];

    BestTwo result;
    for (int first = 0; first < search.targetCount; first += kStageTargets) {
        const int count = min(kStageTargets, search.targetCount - first);
        __syncthreads();
        for (int k = threadIdx.x; k < count * Words / 4; k += kThreads)
            stage[k] = reinterpret_cast<const uint4*>(search.target(first, Words))[k];
        __syncthreads();
        for (int target = 0; target < count; ++target) {
            int distance = 0;
#pragma unroll
            for (int k = 0; k < Words / 4; ++k) {
                // A full adder turns three words into two: population counts are the scarce instruction.
                const uint4 a = query[k], b = stage[target * Words / 4 + k];
                const unsigned x = a.x ^ b.x, y = a.y ^ b.y, z = a.z ^ b.z;
                distance += __popc(x ^ y ^ z) + 2 * __popc((x & y) | (z & (x | y))) + __popc(a.w ^ b.w);
            }
            if (distance < result.second.distance) result.offer({first + target, distance});
        }
    }
    if (i < search.queryCount) search.results[i] = result;
}

/// Adds to a 16 × 8 tile the bits that its rows and columns share among 256.
__device__ __forceinline__ void addSharedBits([[maybe_unused]] int (&sums)[4],
                                              [[maybe_unused]] const unsigned (&rows)[4],
                                              [[maybe_unused]] uint2 columns) {
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 900
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(columns.x), "r"(columns.y));
#else
    __trap();
#endif
}

/// The search on 1-bit tensor cores. With t a target's set bits and s those it shares with the query,
/// t - 2s orders the targets as the distance does. Keeping the best two of every product would cost more
/// than the products, so a thread keeps the best two *groups* of eight targets, by each group's minimum. The
/// best two targets lie in those, and are picked out at the end.
template <int Words>
struct TensorSearch {
    static constexpr int kTiles = Words <= 32 ? 4 : 2;  ///< Of 16 queries, in a warp's registers.
    static constexpr int kSteps = Words / 8;            ///< Of 256 bits.
    static constexpr int kBlockQueries = kThreads / kWarpSize * kTiles * 16;
    static constexpr int kStageTargets = kStageWords / Words;
    static constexpr int kGroup = 8, kStrip = 4 * kGroup, kGroupBits = 19;
    /// A lane reads its part of two steps in one access, where there are two.
    static constexpr int kLaneSteps = kSteps > 1 ? 2 : 1;
    /// The weight of a target past the end: it loses to all others, yet its key does not overflow.
    static constexpr int kAbsent = 4095;

    struct Shared {
        /// As [run of `kLaneSteps` steps][target], so that a warp's reads fall into different banks.
        uint4 bits[kStageWords / 4];
        alignas(16) int weights[kStageTargets];
        int2 groups[kBlockQueries];
    };

    unsigned rows[kTiles][kSteps][4];
    int best[kTiles][2], second[kTiles][2];  ///< Keys: a group's minimum, then its number.

    // The four lanes of a quad share rows, and each takes a quarter of the bits and of the columns.
    static __device__ int quad() { return threadIdx.x % kWarpSize / 4; }
    static __device__ int quarter() { return threadIdx.x % 4; }
    static __device__ int rowOf(int tile, int half) {
        return (threadIdx.x / kWarpSize * kTiles + tile) * 16 + half * 8 + quad();
    }

    __device__ void loadQueries(const Search& search, int firstQuery) {
#pragma unroll
        for (int row = 0; row < 2 * kTiles; ++row) {
            const int tile = row / 2, half = row % 2;
            const int i = min(firstQuery + rowOf(tile, half), search.queryCount - 1);
            const auto* query = reinterpret_cast<const uint2*>(search.query(i, Words));
#pragma unroll
            for (int step = 0; step < kSteps; ++step) {
                const uint2 bits =
                    query[(step / kLaneSteps * 4 + quarter()) * kLaneSteps + step % kLaneSteps];
                rows[tile][step][half] = bits.x;
                rows[tile][step][half + 2] = bits.y;
            }
            best[tile][half] = second[tile][half] = INT_MAX;
        }
    }

    static __device__ void stageTargets(const Search& search, int first, Shared& shared) {
        constexpr int kPieces = Words / 4, kRunPieces = 2 * kLaneSteps, kPasses = kStageWords / 4 / kThreads;
        const auto* source = reinterpret_cast<const uint4*>(search.target(first, Words));
        const int count = search.targetCount - first;
        uint4 pieces[kPasses];
#pragma unroll
        for (int pass = 0; pass < kPasses; ++pass) {
            const int k = pass * kThreads + threadIdx.x;
            pieces[pass] = k / kPieces < count ? __ldg(source + k) : uint4{};
        }
        __syncthreads();
#pragma unroll
        for (int pass = 0; pass < kPasses; ++pass) {
            const int k = pass * kThreads + threadIdx.x, target = k / kPieces, piece = k % kPieces;
            const uint4 bits = pieces[pass];
            shared.bits[(piece / kRunPieces * kStageTargets + target) * kRunPieces + piece % kRunPieces] =
                bits;
            int weight = __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
#pragma unroll
            for (int offset = 1; offset < kPieces; offset *= 2)
                weight += __shfl_xor_sync(kAllLanes, weight, offset);
            if (piece == 0) shared.weights[target] = target < count ? weight : kAbsent;
        }
        __syncthreads();
    }

    static __device__ void loadColumns(const Shared& shared, int target, uint2 (&columns)[kSteps]) {
        if constexpr (kLaneSteps == 1) {
            columns[0] = reinterpret_cast<const uint2*>(shared.bits)[target * 4 + quarter()];
        } else {
#pragma unroll
            for (int run = 0; run < kSteps / 2; ++run) {
                const uint4 bits = shared.bits[(run * kStageTargets + target) * 4 + quarter()];
                columns[2 * run] = {bits.x, bits.y};
                columns[2 * run + 1] = {bits.z, bits.w};
            }
        }
    }

    /// Four tiles of eight columns, dealt out so that the eight a thread gets are neighbouring targets.
    __device__ void compareStrip(const Shared& shared, int strip, int group) {
        int least[kTiles][2];
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            uint2 columns[kSteps];
            loadColumns(shared, strip + quad() / 2 * kGroup + 2 * part + quad() % 2, columns);
            const int2 weights =
                *reinterpret_cast<const int2*>(shared.weights + strip + quarter() * kGroup + 2 * part);
#pragma unroll
            for (int tile = 0; tile < kTiles; ++tile) {
                int sums[4] = {};
#pragma unroll
                for (int step = 0; step < kSteps; ++step)
                    addSharedBits(sums, rows[tile][step], columns[step]);
#pragma unroll
                for (int half = 0; half < 2; ++half) {
                    const int a = weights.x - 2 * sums[2 * half], b = weights.y - 2 * sums[2 * half + 1];
                    least[tile][half] = part == 0 ? min(a, b) : min(min(a, b), least[tile][half]);
                }
            }
        }
#pragma unroll
        for (int row = 0; row < 2 * kTiles; ++row)
            offer(row / 2, row % 2, least[row / 2][row % 2] * (1 << kGroupBits) + group);
    }

    __device__ void offer(int tile, int half, int key) {
        second[tile][half] = min(second[tile][half], max(best[tile][half], key));
        best[tile][half] = min(best[tile][half], key);
    }

    __device__ void publishGroups(Shared& shared) {
#pragma unroll
        for (int row = 0; row < 2 * kTiles; ++row) {
            const int tile = row / 2, half = row % 2;
#pragma unroll
            for (int offset = 1; offset < 4; offset *= 2) {
                const int otherBest = __shfl_xor_sync(kAllLanes, best[tile][half], offset);
                const int otherSecond = __shfl_xor_sync(kAllLanes, second[tile][half], offset);
                offer(tile, half, otherBest);
                offer(tile, half, otherSecond);
            }
            constexpr int kMask = (1 << kGroupBits) - 1;
            if (quarter() == 0)
                shared.groups[rowOf(tile, half)] = {best[tile][half] & kMask, second[tile][half] & kMask};
        }
        __syncthreads();
    }

    static __device__ BestTwo bestTwoIn(const Search& search, int query, int2 groups) {
        BestTwo result;
        for (int k = 0; k < 2 * kGroup; ++k)
            if (const int index = (k < kGroup ? groups.x : groups.y) * kGroup + k % kGroup;
                index < search.targetCount)
                result.offer(
                    {index, hammingDistance(search.query(query, Words), search.target(index, Words), Words)});
        return result;
    }
};

template <int Words>
__global__ void __launch_bounds__(kThreads, 4) tensorKernel(const Search* searches) {
    using Tensor = TensorSearch<Words>;
    __shared__ typename Tensor::Shared shared;
    const Search search = searches[blockIdx.y];
    const int firstQuery = blockIdx.x * Tensor::kBlockQueries;
    const int queryCount = min(Tensor::kBlockQueries, search.queryCount - firstQuery);
    if (queryCount <= 0) return;
    const bool warpHasQueries = int(threadIdx.x) / kWarpSize * Tensor::kTiles * 16 < queryCount;

    Tensor tensor;
    tensor.loadQueries(search, firstQuery);
    for (int first = 0; first < search.targetCount; first += Tensor::kStageTargets) {
        Tensor::stageTargets(search, first, shared);
        if (!warpHasQueries) continue;
#pragma unroll 2
        for (int strip = 0; strip < Tensor::kStageTargets; strip += Tensor::kStrip)
            tensor.compareStrip(shared, strip, (first + strip) / Tensor::kGroup + Tensor::quarter());
    }
    tensor.publishGroups(shared);
    for (int row = threadIdx.x; row < queryCount; row += kThreads)
        search.results[firstQuery + row] = Tensor::bestTwoIn(search, firstQuery + row, shared.groups[row]);
}

/// Only compute capabilities 8.0 to 9.0 multiply bits in hardware, and only in code compiled for them.
template <int Words>
bool hasBitProducts(const CudaBackend& cuda) {
    cudaFuncAttributes attributes{};
    checkCuda(cudaFuncGetAttributes(&attributes, tensorKernel<Words>), "inspect the matching kernel");
    return cuda.properties().major <= 9 && attributes.ptxVersion >= 80;
}

void launchNearest(CudaBackend& cuda, const FindNearest& kernel) {
    if (kernel.searches.empty() || kernel.maxQueryCount == 0) return;
    withWordCount(kernel.descriptorBits, [&](auto words) {
        constexpr int kWords = decltype(words)::value;
        const auto blocksOf = [&](int queries) {
            return dim3(ceilDiv(kernel.maxQueryCount, queries), kernel.searches.count());
        };
        if (kernel.path == HammingPath::Fastest && hasBitProducts<kWords>(cuda))
            tensorKernel<kWords>
                <<<blocksOf(TensorSearch<kWords>::kBlockQueries), kThreads, 0, cuda.stream()>>>(
                    kernel.searches.data);
        else
            popcountKernel<kWords><<<blocksOf(kThreads), kThreads, 0, cuda.stream()>>>(kernel.searches.data);
    });
}

const KernelSet kKernels{tuned<FindNearest, launchNearest>()};

}  // namespace
}  // namespace maquette
