#include "core/base/platform/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "core/base/portable.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNoLimit = SIZE_MAX;
/// Wherever it lies, such a block holds a whole huge page.
constexpr std::size_t kLargeBytes = 2 * kHugePageBytes;

/// The least limit of a control group and of those above it.
std::size_t limitOfGroup(const fs::path& mount, fs::path group, const char* file) {
    std::size_t least = kNoLimit;
    for (group = group.relative_path();; group = group.parent_path()) {
        if (std::size_t limit = 0; std::ifstream(mount / group / file) >> limit)
            least = std::min(least, limit);
        if (group.empty()) return least;
    }
}

/// Each line is "NUMBER:CONTROLLERS:GROUP". Version 2 names no controllers; version 1 has a tree for each.
std::size_t limitOfGroups(const fs::path& root) {
    const fs::path mount = root / "sys/fs/cgroup";
    std::size_t least = kNoLimit;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                                 std::getline(lines, controllers, ':') &&
                                                 std::getline(lines, group);) {
        if (controllers.empty()) least = std::min(least, limitOfGroup(mount, group, "memory.max"));
        if ((',' + controllers + ',').find(",memory,") != std::string::npos)
            least = std::min(least, limitOfGroup(mount / controllers, group, "memory.limit_in_bytes"));
    }
    return least;
}

/// Slurm may enforce it by watching the job, without a control group. A job with the whole node has 0.
std::size_t limitOfSlurmJob() {
    const auto numberIn = [](const char* variable) -> std::size_t {
        const char* const value = std::getenv(variable);
        return value == nullptr ? 0 : std::max(std::atoi(value), 0);
    };
    std::size_t megabytes = numberIn("SLURM_MEM_PER_NODE");
    if (megabytes == 0) megabytes = numberIn("SLURM_MEM_PER_CPU") * numberIn("SLURM_CPUS_ON_NODE");
    return megabytes == 0 ? kNoLimit : megabytes << 20;
}

}  // namespace

std::size_t freeMemoryBytes(const fs::path& root) {
    std::size_t bytes = std::size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), kilobytes = 0;
    std::ifstream summary(root / "proc/meminfo");
    for (std::string word; summary >> word;)
        if (word == "MemAvailable:" && summary >> kilobytes) bytes = kilobytes << 10;
    return std::min({bytes, limitOfGroups(root), limitOfSlurmJob()});
}

void preferHugePages(void* memory, std::size_t bytes) noexcept {
    if (bytes >= kLargeBytes && std::align(kHugePageBytes, kHugePageBytes, memory, bytes) != nullptr)
        madvise(memory, bytes, MADV_HUGEPAGE);
}

void* allocateAligned(std::size_t bytes) {
    const std::size_t alignment = bytes >= kLargeBytes ? kHugePageBytes : 64;
    void* memory = std::aligned_alloc(alignment, ceilDiv(bytes, alignment) * alignment);
    if (memory == nullptr) throw std::bad_alloc();
    preferHugePages(memory, bytes);
    return memory;
}

void freeAligned(void* memory) noexcept {
    std::free(memory);
}

}  // namespace maquette
