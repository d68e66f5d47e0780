#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>
#include <vector>

namespace maquette {

/// Copies to ordinary memory through small pinned blocks. The driver could do that itself, but would hold up
/// the stream and a lock that the window's thread needs, for the whole copy. Any thread may call it.
class Downloader {
public:
    explicit Downloader(cudaStream_t stream);
    Downloader(const Downloader&) = delete;
    Downloader& operator=(const Downloader&) = delete;
    ~Downloader();

    /// Waits for the stream's earlier work.
    void download(std::byte* host, const std::byte* source, std::size_t bytes);

private:
    struct Lane;

    [[nodiscard]] std::unique_ptr<Lane> takeLane();

    cudaStream_t stream_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Lane>> idleLanes_;
};

}  // namespace maquette
