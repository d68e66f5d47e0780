#pragma once

#include "core/base/backend.h"

namespace maquette {

/// How much memory a process may take; 0 stands for what is free. It never changes a result.
struct MemoryBudget {
    std::size_t hostBytes = 0;
    std::size_t gpuBytes = 0;

    /// The part of the host's budget that a back end may fill; the rest is for decoding and writing files.
    [[nodiscard]] std::size_t hostBytesForBuffers() const;
    /// Half of that rest, for decoded photos that are needed again.
    [[nodiscard]] std::size_t hostBytesForPhotos() const { return hostBytesForBuffers() / 6; }
};

/// Its caches stay inside the budget. If one was given and the work itself does not fit, it throws `memory`.
[[nodiscard]] std::unique_ptr<Backend> makeCpuBackend(const MemoryBudget& budget);

}  // namespace maquette
