// The parts of the back end that need the CUDA compiler.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "core/base/buffer.h"
#include "gpu/runtime/cuda_backend.h"
#include "gpu/runtime/failures.h"

namespace maquette {
namespace {

__global__ void probeKernel() {}

/// CUB is called twice: first for the size of its scratch memory, then with it.
template <class Call>
void callWithScratch(CudaBackend& cuda, const char* action, const Call& call) {
    std::size_t bytes = 0;
    checkCuda(call(nullptr, bytes), action);
    Buffer<std::byte> scratch(cuda, bytes + 1);
    checkCuda(call(scratch.span().data, bytes), action);
}

}  // namespace

void CudaBackend::requireKernelImage() const {
    cudaFuncAttributes attributes{};
    requireCodeFor(properties_, cudaFuncGetAttributes(&attributes, probeKernel));
}

void CudaBackend::exclusiveScan(Span<std::uint32_t> values) {
    if (values.empty()) return;
    callWithScratch(*this, "a scan", [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data, values.data, values.count(),
                                             stream_);
    });
}

void CudaBackend::sortByKey(Span<std::uint64_t> keys, Span<std::uint32_t> values, int keyBits) {
    if (keys.empty() || keyBits == 0) return;
    Buffer<std::uint64_t> spareKeys(*this, keys.size);
    Buffer<std::uint32_t> spareValues(*this, values.size);
    cub::DoubleBuffer<std::uint64_t> keyPair(keys.data, spareKeys.span().data);
    cub::DoubleBuffer<std::uint32_t> valuePair(values.data, spareValues.span().data);
    callWithScratch(*this, "a sort", [&](void* scratch, std::size_t& bytes) {
        return values.empty() ? cub::DeviceRadixSort::SortKeys(scratch, bytes, keyPair, keys.count(), 0,
                                                               keyBits, stream_)
                              : cub::DeviceRadixSort::SortPairs(scratch, bytes, keyPair, valuePair,
                                                                keys.count(), 0, keyBits, stream_);
    });
    if (keyPair.Current() != keys.data) copy(keys.data, keyPair.Current(), spareKeys.bytes());
    if (valuePair.Current() != values.data) copy(values.data, valuePair.Current(), spareValues.bytes());
}

}  // namespace maquette
