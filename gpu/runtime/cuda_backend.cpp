#include "gpu/runtime/cuda_backend.h"

#include <fmt/core.h>

#include <limits>
#include <typeindex>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "gpu/cuda.h"

namespace maquette {
namespace {

std::unordered_map<std::type_index, KernelEntry>& kernelTable() {
    static std::unordered_map<std::type_index, KernelEntry> table;
    return table;
}

void requireCard() {
    int driver = 0, cards = 0;
    cudaDriverGetVersion(&driver);
    const cudaError_t status = cudaGetDeviceCount(&cards);
    if (status == cudaSuccess && cards > 0) return;
    const std::string cause = driver == 0 ? "no NVIDIA driver is installed"
                              : status == cudaErrorInsufficientDriver
                                  ? "the NVIDIA driver is older than this build's CUDA"
                                  : cudaGetErrorString(status);
    throw Error({.code = "no_gpu",
                 .subject = "CUDA",
                 .cause = cause,
                 .remedy = "Use --backend cpu, or an NVIDIA card with a current driver."});
}

}  // namespace

void checkCuda(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears it, so that the next job is not blamed.
    const bool full = status == cudaErrorMemoryAllocation;
    throw Error(
        {.code = full ? "gpu_memory" : "gpu_failed",
         .subject = "CUDA",
         .cause = fmt::format("{} failed: {}", action, cudaGetErrorString(status)),
         .remedy = full ? "Close other programs that use the GPU, lower --quality, or use --backend cpu."
                        : "Run it again, or use --backend cpu; finished results are kept.",
         .fault = Fault::Job});
}

KernelSet::KernelSet(std::initializer_list<KernelEntry> entries) {
    for (const KernelEntry& entry : entries) kernelTable().emplace(*entry.kernel, entry);
}

CudaBackend::CudaBackend() {
    requireCard();
    checkCuda(cudaGetDeviceProperties(&properties_, 0), "reading the card's properties");
    requireKernelImage();
    checkCuda(cudaDeviceGetDefaultMemPool(&pool_, 0), "opening the memory pool");
    std::uint64_t keepAll = std::numeric_limits<std::uint64_t>::max();
    checkCuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keepAll),
              "opening the memory pool");
    checkCuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

CudaBackend::~CudaBackend() {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
}

void* CudaBackend::allocate(std::size_t bytes) {
    void* memory = nullptr;
    if (const cudaError_t status = cudaMallocAsync(&memory, bytes, stream_); status != cudaSuccess)
        checkCuda(status, fmt::format("allocating {} MB", bytes >> 20).c_str());
    inUse_ += bytes;
    return memory;
}

void CudaBackend::release(void* memory, std::size_t bytes) noexcept {
    cudaFreeAsync(memory, stream_);
    inUse_ -= bytes;
}

std::size_t CudaBackend::bytesFree() const {
    std::size_t free = 0, total = 0;
    std::uint64_t pooled = 0;
    checkCuda(cudaMemGetInfo(&free, &total), "reading the free memory");
    checkCuda(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &pooled),
              "reading the free memory");
    return free + pooled - minOf<std::size_t>(pooled, inUse_);
}

void CudaBackend::upload(void* target, const void* host, std::size_t bytes) {
    if (bytes > 0)
        checkCuda(cudaMemcpyAsync(target, host, bytes, cudaMemcpyHostToDevice, stream_), "an upload");
}

void CudaBackend::download(void* host, const void* source, std::size_t bytes) {
    if (bytes == 0) return;
    checkCuda(cudaMemcpyAsync(host, source, bytes, cudaMemcpyDeviceToHost, stream_), "a download");
    synchronize();
    downloaded_ += bytes;
}

void CudaBackend::copy(void* target, const void* source, std::size_t bytes) {
    if (bytes > 0)
        checkCuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream_), "a copy");
}

void CudaBackend::fill(void* target, std::uint8_t byte, std::size_t bytes) {
    if (bytes > 0) checkCuda(cudaMemsetAsync(target, byte, bytes, stream_), "a fill");
}

void CudaBackend::synchronize() {
    checkCuda(cudaStreamSynchronize(stream_), "a kernel");
}

void CudaBackend::launch(const std::type_info& kernel, const void* arguments, int width, int height) {
    const auto entry = kernelTable().find(kernel);
    require(entry != kernelTable().end(), "every kernel has a CUDA version");
    entry->second.launch(*this, arguments, width, height);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
        checkCuda(status, kernelName(kernel).c_str());
}

std::unique_ptr<Backend> makeCudaBackend() {
    return std::make_unique<CudaBackend>();
}

bool hasCudaKernel(const std::type_info& kernel) {
    return kernelTable().contains(kernel);
}

}  // namespace maquette
