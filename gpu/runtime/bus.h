#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <memory>
#include <mutex>

namespace maquette {

/// Copies between the card and ordinary memory, through small pinned blocks. The driver could do that itself,
/// but would hold up the stream and a lock that the window's thread needs, for the whole copy. Any thread may
/// call it.
class Bus {
public:
    explicit Bus(cudaStream_t stream);
    Bus(const Bus&) = delete;
    Bus& operator=(const Bus&) = delete;
    ~Bus();

    /// Takes its place in the stream, and waits only when all blocks are under way.
    void upload(std::byte* target, const std::byte* host, std::size_t bytes);
    /// Waits for the stream's earlier work, unless the source `isSettled`.
    void download(std::byte* host, const std::byte* source, std::size_t bytes, bool isSettled);

private:
    struct Lane;
    using Lanes = std::deque<std::unique_ptr<Lane>>;

    [[nodiscard]] std::unique_ptr<Lane> takeLane(Lanes& idle);
    void giveBack(std::unique_ptr<Lane> lane, Lanes& idle);

    cudaStream_t stream_;
    std::mutex mutex_;
    Lanes up_, down_;  ///< The longest unused first.
};

}  // namespace maquette
