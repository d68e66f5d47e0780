// The programs' `new`. Decoded photos and downloaded meshes are large vectors, whose page faults would take
// as long as filling them.
#include <cstdlib>
#include <new>

#include "core/base/platform/memory.h"

void* operator new(std::size_t bytes) {
    void* const memory = std::malloc(bytes > 0 ? bytes : 1);
    if (memory == nullptr) throw std::bad_alloc();
    maquette::preferHugePages(memory, bytes);
    return memory;
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}
