#include "core/refine/compare_tile.h"
#include "gpu/runtime/kernels.cuh"

namespace maquette::refine {
namespace {

/// With its halo; the largest that fits the 48 KB of shared memory that every card has.
using Tile = CompareTile<32, 17>;
constexpr int kThreads = 288;

struct Block {
    template <class Body>
    __device__ void each(int first, int last, const Body& body) const {
        for (int i = first + int(threadIdx.x); i < last; i += kThreads) body(i);
        __syncthreads();
    }
    template <class Body>
    __device__ void eachWide(int first, int last, const Body& body) const {
        each(first, last, [&](int i) { body(OneElement{i}); });
    }
    __device__ void add(Span<Verdict> verdicts, bool, int vertex, const Vec4f& part) const {
        verdicts[vertex].add(part);
    }
    template <class Test>
    __device__ bool any(int first, int last, const Test& test) const {
        bool found = false;
        for (int i = first + int(threadIdx.x); i < last; i += kThreads) found |= test(i);
        return __syncthreads_or(found) != 0;
    }
};

__global__ void __launch_bounds__(kThreads) compareKernel(const __grid_constant__ ComparePhotos job) {
    __shared__ Tile tile;
    tile.run(Block{}, job, blockIdx.x, blockIdx.y);
}

void launchCompare(CudaBackend& cuda, const ComparePhotos& job) {
    const Pinhole& camera = job.reference.camera;
    const dim3 blocks(ceilDiv(camera.width, Tile::kInnerWidth), ceilDiv(camera.height, Tile::kInnerHeight));
    compareKernel<<<blocks, kThreads, 0, cuda.stream()>>>(job);
}

const KernelSet kKernels{tuned<ComparePhotos, launchCompare>()};

}  // namespace
}  // namespace maquette::refine
