#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>

#include "core/base/span.h"

namespace maquette {

class KernelProfile;

enum class BackendKind { Cpu, Cuda };

/// "cpu" or "cuda".
[[nodiscard]] const char* nameOf(BackendKind kind);

/// Memory and an ordered queue of kernels. Algorithms use it through `Buffer` and launch.h. Any thread may
/// call it; work runs in the order of the calls. It must outlive its buffers.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual BackendKind kind() const = 0;
    [[nodiscard]] virtual std::string deviceName() const = 0;

    /// Aligned to 64 bytes or more, and not initialised. Cheap once a size has been used before.
    [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
    /// Main memory, for what has no room on the card and waits for a later use. It counts neither as in use
    /// nor as free. Null if the back end has no such second place, or no room there.
    [[nodiscard]] virtual void* allocateAside(std::size_t /*bytes*/) { return nullptr; }
    virtual void release(void* memory, std::size_t bytes) noexcept = 0;
    [[nodiscard]] virtual std::size_t bytesInUse() const = 0;
    /// Roughly how much more could be allocated now.
    [[nodiscard]] virtual std::size_t bytesFree() const = 0;

    /// The host memory may be reused on return.
    virtual void upload(void* target, const void* host, std::size_t bytes) = 0;
    /// Waits for earlier work.
    virtual void download(void* host, const void* source, std::size_t bytes) = 0;
    /// Gives a function that waits for the work queued so far, and not for what follows.
    [[nodiscard]] virtual std::function<void()> mark() {
        return [] {};
    }
    /// As `download`, without waiting: no queued work may write the source.
    virtual void downloadSettled(void* host, const void* source, std::size_t bytes) {
        download(host, source, bytes);
    }
    virtual void copy(void* target, const void* source, std::size_t bytes) = 0;
    virtual void fill(void* target, std::uint8_t byte, std::size_t bytes) = 0;
    virtual void synchronize() = 0;

    /// Replaces each value by the sum of those before it. With a spare last element, that gets the total.
    virtual void exclusiveScan(Span<std::uint32_t> values) = 0;
    /// A stable sort by the low `keyBits` bits of the keys. `values` may be empty.
    virtual void sortByKey(Span<std::uint64_t> keys, Span<std::uint32_t> values, int keyBits) = 0;

    /// Queues the device's version of a kernel. launch.h calls it, and never on the CPU back end.
    virtual void launch(const std::type_info& kernel, const void* arguments, int width, int height) = 0;

    /// While a profile is set, every kernel is waited for and timed.
    void setProfile(KernelProfile* profile) { profile_ = profile; }
    [[nodiscard]] KernelProfile* profile() const { return profile_; }

private:
    KernelProfile* profile_ = nullptr;
};

[[nodiscard]] std::unique_ptr<Backend> makeCpuBackend();

}  // namespace maquette
