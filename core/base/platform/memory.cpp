#include "core/base/platform/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/base/portable.h"

namespace maquette {

std::size_t freeMemoryBytes() {
    std::size_t bytes = std::size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), amount = 0;
    std::ifstream summary("/proc/meminfo"), groups("/proc/self/cgroup");
    for (std::string word; summary >> word;)
        if (word == "MemAvailable:" && summary >> amount) bytes = amount << 10;
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/")) continue;
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> amount)
                bytes = std::min(bytes, amount);
            if (!group.has_relative_path()) break;
        }
    }
    return bytes;
}

void* allocateAligned(std::size_t bytes) {
    constexpr std::size_t kHugePage = 2 << 20;
    const std::size_t alignment = bytes >= 2 * kHugePage ? kHugePage : 64;
    void* memory = std::aligned_alloc(alignment, ceilDiv(bytes, alignment) * alignment);
    if (memory == nullptr) throw std::bad_alloc();
    if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);  // Far fewer page faults.
    return memory;
}

void freeAligned(void* memory) noexcept {
    std::free(memory);
}

}  // namespace maquette
