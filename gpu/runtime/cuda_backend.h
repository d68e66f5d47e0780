#pragma once

#include <cuda_runtime_api.h>

#include <initializer_list>

#include "core/base/backend.h"

namespace maquette {

class Bus;
class DeviceMemory;
struct MemoryBudget;

/// Throws an Error that names `action` unless `status` is success.
void checkCuda(cudaError_t status, const char* action);

/// One card and one stream.
class CudaBackend final : public Backend {
public:
    explicit CudaBackend(const MemoryBudget& budget);
    ~CudaBackend() override;

    [[nodiscard]] cudaStream_t stream() const { return stream_; }
    [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }

    BackendKind kind() const override { return BackendKind::Cuda; }
    std::string deviceName() const override { return properties_.name; }
    void* allocate(std::size_t bytes) override;
    void* allocateAside(std::size_t bytes) override;
    void release(void* memory, std::size_t bytes) noexcept override;
    std::size_t bytesInUse() const override;
    std::size_t bytesFree() const override;
    void upload(void* target, const void* host, std::size_t bytes) override;
    void download(void* host, const void* source, std::size_t bytes) override;
    std::function<void()> mark() override;
    void downloadSettled(void* host, const void* source, std::size_t bytes) override;
    void copy(void* target, const void* source, std::size_t bytes) override;
    void fill(void* target, std::uint8_t byte, std::size_t bytes) override;
    void synchronize() override;
    void exclusiveScan(Span<std::uint32_t> values) override;
    void sortByKey(Span<std::uint64_t> keys, Span<std::uint32_t> values, int keyBits) override;
    void launch(const std::type_info& kernel, const void* arguments, int width, int height) override;

private:
    /// Throws unless this build holds code for the card.
    void requireKernelImage() const;

    cudaDeviceProp properties_{};
    cudaStream_t stream_ = nullptr;
    std::unique_ptr<DeviceMemory> memory_;
    std::unique_ptr<Bus> bus_;
};

/// How one kernel type of core runs on the device; kernels.cuh makes these.
struct KernelEntry {
    const std::type_info* kernel;
    void (*launch)(CudaBackend& cuda, const void* arguments, int width, int height);
};

/// Enters kernels into the table. Define one at namespace scope in the file that holds them.
struct KernelSet {
    KernelSet(std::initializer_list<KernelEntry> entries);
};

}  // namespace maquette
