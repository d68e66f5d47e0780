#pragma once

#include <cuda_runtime_api.h>

#include "core/base/slabs.h"

namespace maquette {

/// Main memory that a stream's kernels reach over the bus. Pinning is slow, so it comes in slabs, which are
/// kept. The stream's order makes it safe to use a released block again at once.
class PinnedMemory {
public:
    explicit PinnedMemory(cudaStream_t stream);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory() { unpinIdle(); }

    /// Null if the slabs would pass `limit`.
    [[nodiscard]] void* allocate(std::size_t bytes, std::size_t limit);
    /// False if it is not from here.
    bool release(void* memory) { return slabs_.giveBack(static_cast<char*>(memory)); }
    void unpinIdle() noexcept;
    [[nodiscard]] const Slabs& slabs() const { return slabs_; }

private:
    [[nodiscard]] char* pin(std::size_t bytes) const;

    cudaStream_t stream_;
    /// Whether the card sees our own pages at the host's addresses. Under WSL it does not.
    int takesOwnPages_ = 0;
    Slabs slabs_;
};

}  // namespace maquette
