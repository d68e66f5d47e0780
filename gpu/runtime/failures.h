#pragma once

#include <cuda_runtime_api.h>

// Why CUDA does not start. Both throw the Error `no_gpu`.
namespace maquette {

void requireDriverAndCard();
/// `loading` is what CUDA said when it was asked for a kernel on that card.
void requireCodeFor(const cudaDeviceProp& card, cudaError_t loading);

}  // namespace maquette
