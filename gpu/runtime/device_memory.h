#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <mutex>

#include "core/base/memory_budget.h"
#include "gpu/runtime/pinned_memory.h"

namespace maquette {

/// A stream's memory. It comes from a pool on the card while the budget lasts, and then from pinned host
/// memory, which kernels reach over the bus: more slowly, but with the same result.
class DeviceMemory {
public:
    DeviceMemory(cudaStream_t stream, const MemoryBudget& budget);
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory();

    /// Throws the Error `gpu_memory` if neither has room.
    [[nodiscard]] void* allocate(std::size_t bytes);
    /// See `Backend::allocateAside`. It leaves half of the host's budget for what must spill.
    [[nodiscard]] void* allocateAside(std::size_t bytes);
    void release(void* memory, std::size_t bytes) noexcept;
    [[nodiscard]] std::size_t bytesInUse() const;
    /// On the card.
    [[nodiscard]] std::size_t bytesFree() const;

private:
    cudaStream_t stream_;
    cudaMemPool_t pool_ = nullptr;
    std::size_t cardLimit_, hostLimit_;
    std::atomic<std::size_t> inUse_ = 0, onCard_ = 0;
    std::mutex mutex_;  ///< For the host's blocks.
    PinnedMemory spilled_, aside_;
};

}  // namespace maquette
