#include "gpu/interop/cuda_uploader.h"

#include <cuda_gl_interop.h>

#include "core/base/error.h"
#include "gpu/runtime/cuda_backend.h"

namespace maquette {
namespace {

/// Gives a registered buffer to CUDA while it lives; OpenGL may draw from it again afterwards.
class Mapping {
public:
    Mapping(cudaGraphicsResource_t resource, cudaStream_t stream) : resource_(resource), stream_(stream) {
        checkCuda(cudaGraphicsMapResources(1, &resource_, stream_), "mapping an OpenGL buffer");
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() { cudaGraphicsUnmapResources(1, &resource_, stream_); }

    [[nodiscard]] Span<std::byte> bytes() const {
        void* data = nullptr;
        std::size_t size = 0;
        checkCuda(cudaGraphicsResourceGetMappedPointer(&data, &size, resource_), "mapping an OpenGL buffer");
        return {static_cast<std::byte*>(data), size};
    }

private:
    cudaGraphicsResource_t resource_;
    cudaStream_t stream_;
};

class RegisteredBuffer final : public UploadTarget {
public:
    RegisteredBuffer(unsigned glBuffer, cudaStream_t stream) : stream_(stream) {
        checkCuda(cudaGraphicsGLRegisterBuffer(&resource_, glBuffer, cudaGraphicsRegisterFlagsWriteDiscard),
                  "registering an OpenGL buffer");
    }
    RegisteredBuffer(const RegisteredBuffer&) = delete;
    RegisteredBuffer& operator=(const RegisteredBuffer&) = delete;
    ~RegisteredBuffer() override { cudaGraphicsUnregisterResource(resource_); }

    void write(Span<const std::byte> source) override {
        const Mapping mapping(resource_, stream_);
        const Span<std::byte> target = mapping.bytes();
        require(source.size <= target.size, "an upload fits its buffer");
        checkCuda(cudaMemcpyAsync(target.data, source.data, source.size, cudaMemcpyDefault, stream_),
                  "a copy to OpenGL");
        checkCuda(cudaStreamSynchronize(stream_), "a copy to OpenGL");
    }

private:
    cudaGraphicsResource_t resource_ = nullptr;
    cudaStream_t stream_;
};

class CudaUploader final : public Uploader {
public:
    /// The stream has the highest priority, so that its copies overtake the worker's queued kernels.
    CudaUploader() {
        int lowest = 0, highest = 0;
        checkCuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "creating a stream");
        checkCuda(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, highest),
                  "creating a stream");
    }
    CudaUploader(const CudaUploader&) = delete;
    CudaUploader& operator=(const CudaUploader&) = delete;
    ~CudaUploader() override { cudaStreamDestroy(stream_); }

    std::unique_ptr<UploadTarget> share(unsigned glBuffer) override {
        return std::make_unique<RegisteredBuffer>(glBuffer, stream_);
    }

    void read(void* host, const std::byte* source, std::size_t elementBytes, std::size_t count,
              std::size_t step) override {
        checkCuda(step == 1 ? cudaMemcpyAsync(host, source, elementBytes * count, cudaMemcpyDefault, stream_)
                            : cudaMemcpy2DAsync(host, elementBytes, source, elementBytes * step, elementBytes,
                                                count, cudaMemcpyDefault, stream_),
                  "a download");
        checkCuda(cudaStreamSynchronize(stream_), "a download");
    }

private:
    cudaStream_t stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Uploader> makeCudaUploader() {
    return std::make_unique<CudaUploader>();
}

}  // namespace maquette
