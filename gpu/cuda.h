#pragma once

#include <memory>
#include <typeinfo>

#include "core/base/memory_budget.h"

// All that the programs need of the CUDA back end; it includes no CUDA header.
namespace maquette {

/// Throws the Error `no_gpu`, with the reason, if there is no driver or no card that this build can use.
[[nodiscard]] std::unique_ptr<Backend> makeCudaBackend(const MemoryBudget& budget);

/// Whether the kernel has a CUDA version. It needs no driver.
[[nodiscard]] bool hasCudaKernel(const std::type_info& kernel);

}  // namespace maquette
