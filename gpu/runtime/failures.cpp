#include "gpu/runtime/failures.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "gpu/runtime/cuda_backend.h"

namespace maquette {
namespace {

/// CUDA numbers its release 12.8 as 12080.
std::string releaseName(int release) {
    return fmt::format("{}.{}", release / 1000, release % 1000 / 10);
}

const char* remedyFor(cudaError_t status) {
    switch (status) {
    case cudaErrorMemoryAllocation:
        return "Close other programs, raise --gpu-memory or --memory, or lower --quality.";
    // After the next ones, CUDA refuses all work until the process ends.
    case cudaErrorLaunchTimeout:
        return "Restart Maquette; finished results are kept. A card that drives a display limits a kernel's "
               "time, so lower --quality, or pick another card with --device.";
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorLaunchFailure:
        return "Restart Maquette, with --backend cpu if it happens again; finished results are kept.";
    default: return "Run it again, or use --backend cpu; finished results are kept.";
    }
}

}  // namespace

void checkCuda(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears it where it can be, so that the next job is not blamed.
    throw Error({.code = status == cudaErrorMemoryAllocation ? "gpu_memory" : "gpu_failed",
                 .subject = "CUDA",
                 .cause = fmt::format("{} failed: {}", action, cudaGetErrorString(status)),
                 .remedy = remedyFor(status),
                 .fault = Fault::Job});
}

void requireDriverAndCard() {
    int driver = 0, cards = 0;
    cudaDriverGetVersion(&driver);
    const cudaError_t status = cudaGetDeviceCount(&cards);
    if (status == cudaSuccess && cards > 0) return;
    const std::string cause =
        driver == 0 ? "no NVIDIA driver is installed"
        : driver / 1000 < CUDART_VERSION / 1000
            ? fmt::format(
                  "this build of CUDA {} needs NVIDIA's driver {} or later, and the installed one "
                  "runs only CUDA {}",
                  releaseName(CUDART_VERSION), MAQUETTE_LEAST_DRIVER, releaseName(driver))
            : cudaGetErrorString(status);
    throw Error(
        {.code = "no_gpu",
         .subject = "CUDA",
         .cause = cause,
         .remedy = "Use --backend cpu, or an NVIDIA card with driver " MAQUETTE_LEAST_DRIVER " or later."});
}

void requireCodeFor(const cudaDeviceProp& card, cudaError_t loading) {
    if (loading == cudaSuccess) return;
    cudaGetLastError();
    ErrorInfo error{.code = "no_gpu",
                    .subject = card.name,
                    .cause = cudaGetErrorString(loading),
                    .remedy = "Close other programs, pick another card with --device, or use --backend cpu."};
    const int capability = 10 * card.major + card.minor;
    if (constexpr int kLeastCapability = 75; capability < kLeastCapability) {
        error.cause =
            fmt::format("the card has compute capability {}.{}, and 7.5 is needed", card.major, card.minor);
        error.remedy = "Pick another card with --device, or use --backend cpu.";
    } else if (loading == cudaErrorNoKernelImageForDevice || loading == cudaErrorUnsupportedPtxVersion ||
               loading == cudaErrorInvalidDeviceFunction || loading == cudaErrorJitCompilerNotFound) {
        error.cause = fmt::format("this build has no machine code for the card's compute capability, {}.{}",
                                  card.major, card.minor);
        if (loading == cudaErrorUnsupportedPtxVersion)
            error.cause += ", and only a driver for CUDA " + releaseName(CUDART_VERSION) + " can make it";
        error.remedy =
            fmt::format("Build it with CUDAARCHS={} in the environment, or use --backend cpu.", capability);
    }
    throw Error(error);
}

}  // namespace maquette
