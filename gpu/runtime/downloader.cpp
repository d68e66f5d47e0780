#include "gpu/runtime/downloader.h"

#include <algorithm>
#include <cstring>

#include "gpu/runtime/cuda_backend.h"

namespace maquette {
namespace {

constexpr std::size_t kBlockBytes = 2 << 20;

void check(cudaError_t status) {
    checkCuda(status, "a download");
}

}  // namespace

/// What one download at a time needs.
struct Downloader::Lane {
    void* block = nullptr;
    cudaStream_t stream = nullptr;
    cudaEvent_t ready = nullptr;

    Lane() = default;
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    ~Lane() {
        if (ready != nullptr) cudaEventDestroy(ready);
        if (stream != nullptr) cudaStreamDestroy(stream);
        cudaFreeHost(block);
    }
};

Downloader::Downloader(cudaStream_t stream) : stream_(stream) {}

Downloader::~Downloader() = default;

std::unique_ptr<Downloader::Lane> Downloader::takeLane() {
    if (const std::scoped_lock lock(mutex_); !idleLanes_.empty()) {
        std::unique_ptr<Lane> lane = std::move(idleLanes_.back());
        idleLanes_.pop_back();
        return lane;
    }
    auto lane = std::make_unique<Lane>();
    check(cudaHostAlloc(&lane->block, kBlockBytes, cudaHostAllocDefault));
    check(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking));
    check(cudaEventCreateWithFlags(&lane->ready, cudaEventDisableTiming));
    return lane;
}

void Downloader::download(std::byte* host, const std::byte* source, std::size_t bytes) {
    std::unique_ptr<Lane> lane = takeLane();
    // A long copy runs beside the kernels that follow; a short one is spared the hand-over.
    cudaStream_t stream = stream_;
    if (bytes > kBlockBytes) {
        check(cudaEventRecord(lane->ready, stream_));
        check(cudaStreamWaitEvent(lane->stream, lane->ready));
        stream = lane->stream;
    }
    for (std::size_t done = 0; done < bytes; done += kBlockBytes) {
        const std::size_t part = std::min(kBlockBytes, bytes - done);
        check(cudaMemcpyAsync(lane->block, source + done, part, cudaMemcpyDefault, stream));
        checkCuda(cudaStreamSynchronize(stream), "a kernel");
        std::memcpy(host + done, lane->block, part);
    }
    const std::scoped_lock lock(mutex_);
    idleLanes_.push_back(std::move(lane));
}

}  // namespace maquette
