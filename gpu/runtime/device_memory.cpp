#include "gpu/runtime/device_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "gpu/runtime/cuda_backend.h"

namespace maquette {
namespace {

constexpr std::size_t kMegabyte = 1 << 20;
/// What the driver's context and the kernels' code take on a large card.
constexpr std::size_t kContextBytes = 640 * kMegabyte;
/// The pool grows in steps, and fails if it may not take the first.
constexpr std::size_t kLeastPoolBytes = 64 * kMegabyte;

std::size_t cardLimitOf(const MemoryBudget& budget) {
    if (budget.gpuBytes == 0) return std::numeric_limits<std::size_t>::max();
    return std::max(budget.gpuBytes - std::min(budget.gpuBytes, kContextBytes), kLeastPoolBytes);
}

}  // namespace

DeviceMemory::DeviceMemory(cudaStream_t stream, const MemoryBudget& budget)
    : stream_(stream),
      cardLimit_(cardLimitOf(budget)),
      hostLimit_(budget.hostBytesForBuffers()),
      spilled_(stream),
      aside_(stream) {
    cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                .location = {cudaMemLocationTypeDevice}};
#if CUDART_VERSION >= 12020
    if (budget.gpuBytes > 0) properties.maxSize = cardLimit_;  // This also counts the gaps between blocks.
#endif
    checkCuda(cudaMemPoolCreate(&pool_, &properties), "opening the memory pool");
    std::uint64_t keep = cardLimit_;
    checkCuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
              "opening the memory pool");
}

DeviceMemory::~DeviceMemory() {
    cudaMemPoolDestroy(pool_);
}

// The pool can take tens of milliseconds to grow. No lock is held meanwhile, for the window would wait on it.
void* DeviceMemory::allocate(std::size_t bytes) {
    // Counters and tables are small and busy, so large blocks leave room for them.
    const std::size_t limit = bytes < kMegabyte ? cardLimit_ : cardLimit_ - cardLimit_ / 16;
    void* memory = nullptr;
    const cudaError_t status = (onCard_ += bytes) <= limit
                                   ? cudaMallocFromPoolAsync(&memory, bytes, pool_, stream_)
                                   : cudaErrorMemoryAllocation;
    if (status != cudaSuccess) onCard_ -= bytes;
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        const std::scoped_lock lock(mutex_);
        memory = spilled_.allocate(bytes, hostLimit_ - aside_.slabs().bytes());
        if (memory == nullptr)
            checkCuda(status, fmt::format("allocating {} MB on the card, and then on the host,",
                                          bytes / kMegabyte + 1)
                                  .c_str());
    } else {
        checkCuda(status, "an allocation");
    }
    inUse_ += bytes;
    return memory;
}

void* DeviceMemory::allocateAside(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return aside_.allocate(bytes, std::min(hostLimit_ / 2, hostLimit_ - spilled_.slabs().bytes()));
}

void DeviceMemory::release(void* memory, std::size_t bytes) noexcept {
    {
        const std::scoped_lock lock(mutex_);
        if (aside_.release(memory)) {
            if (aside_.slabs().isIdle()) aside_.unpinIdle();  // The work that was short of room has ended.
            return;
        }
        inUse_ -= bytes;
        if (spilled_.release(memory)) return;
    }
    cudaFreeAsync(memory, stream_);
    onCard_ -= bytes;
}

std::size_t DeviceMemory::bytesInUse() const {
    return inUse_;
}

std::size_t DeviceMemory::bytesFree() const {
    std::size_t free = 0, total = 0;
    std::uint64_t pooled = 0;
    checkCuda(cudaMemGetInfo(&free, &total), "reading the free memory");
    checkCuda(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &pooled),
              "reading the free memory");
    const std::size_t room = std::min<std::size_t>(free + pooled, cardLimit_);
    return room - std::min(room, onCard_.load());
}

}  // namespace maquette
