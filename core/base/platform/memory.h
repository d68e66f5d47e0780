#pragma once

#include <cstddef>

namespace maquette {

/// What this process could take now without swapping, and without passing the limit of a container or a job.
[[nodiscard]] std::size_t freeMemoryBytes();

/// Aligned to a cache line at least. Throws `std::bad_alloc`.
[[nodiscard]] void* allocateAligned(std::size_t bytes);
void freeAligned(void* memory) noexcept;

}  // namespace maquette
