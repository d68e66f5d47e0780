#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/memory_budget.h"

namespace maquette {

struct ChosenBackend {
    std::unique_ptr<Backend> backend;
    std::string reason;  ///< Why this one, for showing to the user.
};

/// `request` is "auto", "cpu" or "cuda". Only "auto" falls back to the CPU; "cuda" throws the Error `no_gpu`.
[[nodiscard]] ChosenBackend chooseBackend(const std::string& request, const MemoryBudget& budget = {});

/// The kernels that this program can launch but that have no CUDA version; none in a build without CUDA.
[[nodiscard]] std::vector<std::string> kernelsMissingOnCuda();

}  // namespace maquette
