#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace maquette {

/// Main memory for buffers. The system clears every page that it hands out, which costs as much as a pass of
/// a kernel, so large blocks are kept to be used again. Those in use and those kept never take more together
/// than those in use once did. Any thread may call it.
class BlockPool {
public:
    explicit BlockPool(std::size_t mostKeptBytes);
    BlockPool(const BlockPool&) = delete;
    ~BlockPool() { keepAtMost(0); }

    /// Not initialised. Throws `std::bad_alloc`.
    [[nodiscard]] void* take(std::size_t bytes);
    /// With the size that was asked for.
    void giveBack(void* memory, std::size_t bytes) noexcept;
    [[nodiscard]] std::size_t keptBytes() const;

private:
    struct Block {
        void* memory;
        std::size_t bytes;
    };
    void keepAtMost(std::size_t bytes) noexcept;

    mutable std::mutex mutex_;
    std::vector<Block> kept_;  ///< The oldest first.
    std::size_t mostKeptBytes_, keptBytes_ = 0, takenBytes_ = 0, peakBytes_ = 0;
};

}  // namespace maquette
