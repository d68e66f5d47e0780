#pragma once

#include <cstddef>
#include <filesystem>

namespace maquette {

/// What this process could take now without swapping, and without passing the limit of a container or a job.
/// The system's "proc" and "sys" are read below `root`.
[[nodiscard]] std::size_t freeMemoryBytes(const std::filesystem::path& root = "/");

inline constexpr std::size_t kHugePageBytes = 2 << 20;

/// Asks for huge pages, if the block is large. Filling it then takes far fewer page faults.
void preferHugePages(void* memory, std::size_t bytes) noexcept;

/// Aligned to a cache line at least. Throws `std::bad_alloc`.
[[nodiscard]] void* allocateAligned(std::size_t bytes);
void freeAligned(void* memory) noexcept;

}  // namespace maquette
