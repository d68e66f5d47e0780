#include "gpu/runtime/cuda_backend.h"

#include <typeindex>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "gpu/cuda.h"
#include "gpu/runtime/bus.h"
#include "gpu/runtime/device_memory.h"
#include "gpu/runtime/failures.h"

namespace maquette {
namespace {

std::unordered_map<std::type_index, KernelEntry>& kernelTable() {
    static std::unordered_map<std::type_index, KernelEntry> table;
    return table;
}

}  // namespace

KernelSet::KernelSet(std::initializer_list<KernelEntry> entries) {
    for (const KernelEntry& entry : entries) kernelTable().emplace(*entry.kernel, entry);
}

CudaBackend::CudaBackend(const MemoryBudget& budget) {
    requireDriverAndCard();
    checkCuda(cudaGetDeviceProperties(&properties_, 0), "reading the card's properties");
    requireKernelImage();
    checkCuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
    memory_ = std::make_unique<DeviceMemory>(stream_, budget);
    bus_ = std::make_unique<Bus>(stream_);
}

CudaBackend::~CudaBackend() {
    cudaStreamSynchronize(stream_);
    bus_.reset();
    memory_.reset();
    cudaStreamDestroy(stream_);
}

void* CudaBackend::allocate(std::size_t bytes) {
    return memory_->allocate(bytes);
}

void* CudaBackend::allocateAside(std::size_t bytes) {
    return memory_->allocateAside(bytes);
}

void CudaBackend::release(void* memory, std::size_t bytes) noexcept {
    memory_->release(memory, bytes);
}

std::size_t CudaBackend::bytesInUse() const {
    return memory_->bytesInUse();
}

std::size_t CudaBackend::bytesFree() const {
    return memory_->bytesFree();
}

void CudaBackend::upload(void* target, const void* host, std::size_t bytes) {
    if (bytes > 0) bus_->upload(static_cast<std::byte*>(target), static_cast<const std::byte*>(host), bytes);
}

void CudaBackend::download(void* host, const void* source, std::size_t bytes) {
    if (bytes > 0)
        bus_->download(static_cast<std::byte*>(host), static_cast<const std::byte*>(source), bytes, false);
}

std::function<void()> CudaBackend::mark() {
    cudaEvent_t created = nullptr;
    checkCuda(cudaEventCreateWithFlags(&created, cudaEventDisableTiming | cudaEventBlockingSync),
              "marking the queue");
    const std::shared_ptr<CUevent_st> event(created, cudaEventDestroy);
    checkCuda(cudaEventRecord(created, stream_), "marking the queue");
    return [event] { checkCuda(cudaEventSynchronize(event.get()), "a kernel"); };
}

void CudaBackend::downloadSettled(void* host, const void* source, std::size_t bytes) {
    if (bytes > 0)
        bus_->download(static_cast<std::byte*>(host), static_cast<const std::byte*>(source), bytes, true);
}

void CudaBackend::copy(void* target, const void* source, std::size_t bytes) {
    if (bytes > 0) checkCuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_), "a copy");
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

std::unique_ptr<Backend> makeCudaBackend(const MemoryBudget& budget) {
    return std::make_unique<CudaBackend>(budget);
}

bool hasCudaKernel(const std::type_info& kernel) {
    return kernelTable().contains(kernel);
}

}  // namespace maquette
