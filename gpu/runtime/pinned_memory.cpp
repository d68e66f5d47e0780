#include "gpu/runtime/pinned_memory.h"

#include <algorithm>

#include "core/base/platform/memory.h"
#include "core/base/portable.h"

namespace maquette {
namespace {

/// Holds several depth maps, so that little is left over at its end.
constexpr std::size_t kSlabBytes = std::size_t{64} << 20;

}  // namespace

PinnedMemory::PinnedMemory(cudaStream_t stream) : stream_(stream) {
    cudaDeviceGetAttribute(&takesOwnPages_, cudaDevAttrCanUseHostPointerForRegisteredMem, 0);
}

void* PinnedMemory::allocate(std::size_t bytes, std::size_t limit) {
    if (char* const block = slabs_.take(bytes)) return block;
    const std::size_t size = std::max(kSlabBytes, ceilDiv(bytes, kHugePageBytes) * kHugePageBytes);
    if (slabs_.bytes() + size > limit / 2) unpinIdle();
    if (slabs_.bytes() + size > limit) return nullptr;
    char* const slab = pin(size);
    if (slab == nullptr) return nullptr;
    slabs_.add(slab, size);
    return slabs_.take(bytes);
}

// Our own pages are huge ones, which pin about twice as fast as the driver's.
char* PinnedMemory::pin(std::size_t bytes) const {
    void* slab = takesOwnPages_ != 0 ? allocateAligned(bytes) : nullptr;
    const cudaError_t status = takesOwnPages_ != 0 ? cudaHostRegister(slab, bytes, cudaHostRegisterMapped)
                                                   : cudaHostAlloc(&slab, bytes, cudaHostAllocMapped);
    if (status == cudaSuccess) return static_cast<char*>(slab);
    cudaGetLastError();
    if (takesOwnPages_ != 0) freeAligned(slab);
    return nullptr;
}

void PinnedMemory::unpinIdle() noexcept {
    const std::vector<char*> idle = slabs_.removeIdle();
    if (!idle.empty()) cudaStreamSynchronize(stream_);
    for (char* const slab : idle) {
        if (takesOwnPages_ == 0) {
            cudaFreeHost(slab);
        } else {
            cudaHostUnregister(slab);
            freeAligned(slab);
        }
    }
}

}  // namespace maquette
