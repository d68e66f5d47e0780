#pragma once

#include "core/base/buffer.h"
#include "gpu/runtime/cuda_backend.h"
#include "gpu/runtime/reduce.cuh"

// The device's side of core/base/launch.h. A file enters its kernels like this:
//
//     const KernelSet kKernels{perElement<Project>(), perPixel<Warp>(), tuned<BestTwo, launchBestTwo>()};
namespace maquette {

inline constexpr int kBlockSize = 256;

namespace detail {

template <int BlockSize, class Body>
__global__ void __launch_bounds__(BlockSize) elementKernel(const __grid_constant__ Body body, int count) {
    if (const unsigned i = blockIdx.x * BlockSize + threadIdx.x; i < unsigned(count)) body(int(i));
}

template <int Columns, int Rows, class Body>
__global__ void __launch_bounds__(Columns* Rows)
    pixelKernel(const __grid_constant__ Body body, int width, int height) {
    const int x = blockIdx.x * Columns + threadIdx.x, y = blockIdx.y * Rows + threadIdx.y;
    if (x < width && y < height) body(x, y);
}

template <class Body>
__global__ void __launch_bounds__(kBlockSize)
    sumKernel(const __grid_constant__ Body body, int count, typename Body::Sum* parts) {
    typename Body::Sum sum;
    for (unsigned i = blockIdx.x * kBlockSize + threadIdx.x; i < unsigned(count); i += gridDim.x * kBlockSize)
        body(int(i), sum);
    blockSum<kBlockSize>(sum, parts[blockIdx.x]);
}

template <class Total>
struct AddParts {
    using Sum = Total;
    const Sum* parts;
    __device__ void operator()(int i, Sum& sum) const { sum += parts[i]; }
};

template <class Body, int BlockSize>
void launchElements(CudaBackend& cuda, const void* body, int count, int) {
    elementKernel<BlockSize>
        <<<ceilDiv(count, BlockSize), BlockSize, 0, cuda.stream()>>>(*static_cast<const Body*>(body), count);
}

template <class Body, int Columns, int Rows>
void launchPixels(CudaBackend& cuda, const void* body, int width, int height) {
    const dim3 blocks(ceilDiv(width, Columns), ceilDiv(height, Rows));
    pixelKernel<Columns, Rows>
        <<<blocks, dim3(Columns, Rows), 0, cuda.stream()>>>(*static_cast<const Body*>(body), width, height);
}

template <class Body>
void launchSum(CudaBackend& cuda, const void* arguments, int count, int) {
    using Sum = typename Body::Sum;
    const auto& [body, total] = *static_cast<const Summation<Body>*>(arguments);
    const int blocks = clampTo(ceilDiv(count, kBlockSize), 1, 1024);
    Buffer<Sum> parts(cuda, blocks > 1 ? blocks : 0);
    sumKernel<<<blocks, kBlockSize, 0, cuda.stream()>>>(body, count,
                                                        blocks > 1 ? parts.span().data : total.data);
    if (blocks > 1)
        sumKernel<<<1, kBlockSize, 0, cuda.stream()>>>(AddParts<Sum>{parts.span().data}, blocks, total.data);
}

}  // namespace detail

/// For `forEach`.
template <class Body, int BlockSize = kBlockSize>
KernelEntry perElement() {
    return {&typeid(Body), detail::launchElements<Body, BlockSize>};
}

/// For `forEachPixel`.
template <class Body, int Columns = 32, int Rows = 8>
KernelEntry perPixel() {
    return {&typeid(Body), detail::launchPixels<Body, Columns, Rows>};
}

/// For `sumOver`.
template <class Body>
KernelEntry summed() {
    return {&typeid(Summation<Body>), detail::launchSum<Body>};
}

/// A hand-written launch on `cuda.stream()`. For `runTuned` it is `void(CudaBackend&, const Kernel&)`; to
/// replace the generic loop of `forEach` or `forEachPixel` it also takes the count, or the width and height.
template <class Kernel, auto Launch>
KernelEntry tuned() {
    return {&typeid(Kernel), [](CudaBackend& cuda, const void* arguments, [[maybe_unused]] int width,
                                [[maybe_unused]] int height) {
                const Kernel& kernel = *static_cast<const Kernel*>(arguments);
                if constexpr (std::is_invocable_v<decltype(Launch), CudaBackend&, const Kernel&>)
                    Launch(cuda, kernel);
                else if constexpr (std::is_invocable_v<decltype(Launch), CudaBackend&, const Kernel&, int>)
                    Launch(cuda, kernel, width);
                else
                    Launch(cuda, kernel, width, height);
            }};
}

}  // namespace maquette
