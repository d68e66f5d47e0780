#include "core/base/slabs.h"

#include "core/base/portable.h"

namespace maquette {

void Slabs::add(char* slab, std::size_t bytes) {
    slabs_[slab] = gaps_[slab] = bytes;
    bytes_ += bytes;
}

char* Slabs::take(std::size_t bytes) {
    constexpr std::size_t kAlignment = 256;
    const std::size_t size = ceilDiv(maxOf<std::size_t>(bytes, 1), kAlignment) * kAlignment;
    auto best = gaps_.end();
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap)
        if (gap->second >= size && (best == gaps_.end() || gap->second < best->second)) best = gap;
    if (best == gaps_.end()) return nullptr;
    const auto [block, room] = *best;
    gaps_.erase(best);
    if (room > size) gaps_[block + size] = room - size;
    blocks_[block] = size;
    return block;
}

bool Slabs::giveBack(char* block) {
    auto taken = blocks_.extract(block);
    if (!taken) return false;
    const auto gap = gaps_.insert(std::move(taken)).position;
    const auto joinToTheOneBefore = [this](Stretches::iterator later) {
        if (later == gaps_.end() || later == gaps_.begin() || slabs_.contains(later->first)) return;
        const auto earlier = std::prev(later);
        if (earlier->first + earlier->second != later->first) return;
        earlier->second += later->second;
        gaps_.erase(later);
    };
    joinToTheOneBefore(std::next(gap));
    joinToTheOneBefore(gap);
    return true;
}

std::vector<char*> Slabs::removeIdle() {
    std::vector<char*> idle;
    for (const auto& [slab, size] : slabs_)
        if (const auto gap = gaps_.find(slab); gap != gaps_.end() && gap->second == size)
            idle.push_back(slab);
    for (char* const slab : idle) {
        bytes_ -= slabs_.extract(slab).mapped();
        gaps_.erase(slab);
    }
    return idle;
}

}  // namespace maquette
