#include "core/base/block_pool.h"

#include <algorithm>
#include <bit>

#include "core/base/platform/memory.h"
#include "core/base/portable.h"

namespace maquette {
namespace {

/// The C library keeps smaller blocks itself.
constexpr std::size_t kLeastKeptBytes = 1 << 20;

/// Rounds up to one of four sizes in each doubling, so that buffers of about one size share their blocks.
std::size_t blockBytesFor(std::size_t bytes) {
    const std::size_t step = std::bit_floor(bytes) / 4;
    return ceilDiv(bytes, step) * step;
}

}  // namespace

BlockPool::BlockPool(std::size_t mostKeptBytes) : mostKeptBytes_(mostKeptBytes) {
    kept_.reserve(mostKeptBytes / kLeastKeptBytes);  // So that giving back cannot fail.
}

void* BlockPool::take(std::size_t bytes) {
    if (bytes < kLeastKeptBytes) return allocateAligned(bytes);
    const std::size_t size = blockBytesFor(bytes);
    const std::scoped_lock lock(mutex_);
    void* memory = nullptr;
    const auto fits = [size](const Block& block) { return block.bytes == size; };
    // The newest is the likeliest to be in a cache.
    if (const auto kept = std::find_if(kept_.rbegin(), kept_.rend(), fits); kept != kept_.rend()) {
        memory = kept->memory;
        keptBytes_ -= size;
        kept_.erase(std::next(kept).base());
    } else {
        keepAtMost(peakBytes_ - std::min(peakBytes_, takenBytes_ + size));
        memory = allocateAligned(size);
    }
    takenBytes_ += size;
    peakBytes_ = std::max(peakBytes_, takenBytes_);
    return memory;
}

void BlockPool::giveBack(void* memory, std::size_t bytes) noexcept {
    if (bytes < kLeastKeptBytes) return freeAligned(memory);
    const std::size_t size = blockBytesFor(bytes);
    const std::scoped_lock lock(mutex_);
    takenBytes_ -= size;
    if (size > mostKeptBytes_) return freeAligned(memory);
    keepAtMost(mostKeptBytes_ - size);
    kept_.push_back({memory, size});
    keptBytes_ += size;
}

std::size_t BlockPool::keptBytes() const {
    const std::scoped_lock lock(mutex_);
    return keptBytes_;
}

void BlockPool::keepAtMost(std::size_t bytes) noexcept {
    for (; keptBytes_ > bytes; kept_.erase(kept_.begin())) {
        freeAligned(kept_.front().memory);
        keptBytes_ -= kept_.front().bytes;
    }
}

}  // namespace maquette
