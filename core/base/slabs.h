#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace maquette {

/// Keeps the books for large stretches of memory, and deals them out in blocks.
class Slabs {
public:
    void add(char* slab, std::size_t bytes);
    /// From the smallest gap that holds it, or else null. It is as aligned as the card's own memory, if its
    /// slab is.
    [[nodiscard]] char* take(std::size_t bytes);
    /// False if it is no block of these slabs.
    bool giveBack(char* block);
    /// Forgets the slabs of which nothing is taken, and returns them.
    [[nodiscard]] std::vector<char*> removeIdle();
    [[nodiscard]] bool isIdle() const { return blocks_.empty(); }
    /// Of all slabs.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    using Stretches = std::map<char*, std::size_t>;

    Stretches slabs_, gaps_, blocks_;
    std::size_t bytes_ = 0;
};

}  // namespace maquette
