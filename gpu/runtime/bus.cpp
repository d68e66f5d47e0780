#include "gpu/runtime/bus.h"

#include <algorithm>
#include <cstring>

#include "gpu/runtime/cuda_backend.h"

namespace maquette {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;
/// The driver sends so few bytes along with its commands, without waiting for the stream.
constexpr std::size_t kInlineBytes = 16 << 10;
/// Pinning a block takes as long as ten copies of it, so more would not pay.
constexpr std::size_t kMostWaitingBlocks = 32;

void check(cudaError_t status) {
    checkCuda(status, "a transfer");
}

}  // namespace

/// What one transfer at a time needs.
struct Bus::Lane {
    void* block = nullptr;
    cudaStream_t stream = nullptr;  ///< For downloads.
    cudaEvent_t passed = nullptr;   ///< In the back end's stream.

    Lane() = default;
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    ~Lane() {
        if (passed != nullptr) cudaEventDestroy(passed);
        if (stream != nullptr) cudaStreamDestroy(stream);
        cudaFreeHost(block);
    }
};

Bus::Bus(cudaStream_t stream) : stream_(stream) {}

Bus::~Bus() = default;

std::unique_ptr<Bus::Lane> Bus::takeLane(Lanes& idle) {
    if (const std::scoped_lock lock(mutex_);
        !idle.empty() && (&idle == &down_ || idle.size() >= kMostWaitingBlocks ||
                          cudaEventQuery(idle.front()->passed) != cudaErrorNotReady)) {
        std::unique_ptr<Lane> lane = std::move(idle.front());
        idle.pop_front();
        return lane;
    }
    auto lane = std::make_unique<Lane>();
    check(cudaHostAlloc(&lane->block, kBlockBytes, cudaHostAllocDefault));
    check(cudaEventCreateWithFlags(&lane->passed, cudaEventDisableTiming | cudaEventBlockingSync));
    return lane;
}

void Bus::giveBack(std::unique_ptr<Lane> lane, Lanes& idle) {
    const std::scoped_lock lock(mutex_);
    idle.push_back(std::move(lane));
}

void Bus::upload(std::byte* target, const std::byte* host, std::size_t bytes) {
    if (bytes <= kInlineBytes) return check(cudaMemcpyAsync(target, host, bytes, cudaMemcpyDefault, stream_));
    for (std::size_t done = 0; done < bytes; done += kBlockBytes) {
        const std::size_t part = std::min(kBlockBytes, bytes - done);
        std::unique_ptr<Lane> lane = takeLane(up_);
        checkCuda(cudaEventSynchronize(lane->passed), "a kernel");
        std::memcpy(lane->block, host + done, part);
        check(cudaMemcpyAsync(target + done, lane->block, part, cudaMemcpyDefault, stream_));
        check(cudaEventRecord(lane->passed, stream_));
        giveBack(std::move(lane), up_);
    }
}

void Bus::download(std::byte* host, const std::byte* source, std::size_t bytes, bool isSettled) {
    std::unique_ptr<Lane> lane = takeLane(down_);
    // A long copy runs beside the kernels that follow; a short one is spared the hand-over.
    const bool isBeside = isSettled || bytes > kBlockBytes;
    if (isBeside && lane->stream == nullptr)
        check(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking));
    if (isBeside && !isSettled) {
        check(cudaEventRecord(lane->passed, stream_));
        check(cudaStreamWaitEvent(lane->stream, lane->passed));
    }
    cudaStream_t stream = isBeside ? lane->stream : stream_;
    for (std::size_t done = 0; done < bytes; done += kBlockBytes) {
        const std::size_t part = std::min(kBlockBytes, bytes - done);
        check(cudaMemcpyAsync(lane->block, source + done, part, cudaMemcpyDefault, stream));
        checkCuda(cudaStreamSynchronize(stream), "a kernel");
        std::memcpy(host + done, lane->block, part);
    }
    giveBack(std::move(lane), down_);
}

}  // namespace maquette
