#include "app/backends.h"

#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "core/base/launch.h"
#include "gpu/cuda.h"

namespace maquette {

#ifndef MAQUETTE_WITH_CUDA
std::unique_ptr<Backend> makeCudaBackend(const MemoryBudget&) {
    throw Error({.code = "no_gpu",
                 .subject = "CUDA",
                 .cause = "this build was made without a CUDA compiler",
                 .remedy = "Use --backend cpu, or install the CUDA toolkit and build again."});
}

bool hasCudaKernel(const std::type_info&) {
    return true;
}
#endif

ChosenBackend chooseBackend(const std::string& request, const MemoryBudget& budget) {
    if (request == "cpu") return {makeCpuBackend(budget), "as requested"};
    if (request == "cuda") return {makeCudaBackend(budget), "as requested"};
    try {
        return {makeCudaBackend(budget), "an NVIDIA card was found"};
    } catch (const Error& error) {
        return {makeCpuBackend(budget), error.info().cause};
    }
}

std::vector<std::string> kernelsMissingOnCuda() {
    std::vector<std::string> names;
    for (const std::type_info* kernel : launchedKernels())
        if (!hasCudaKernel(*kernel)) names.push_back(kernelName(*kernel));
    return names;
}

}  // namespace maquette
