#pragma once

#include <limits>

#include "core/base/uploader.h"
#include "ui/render/array_ref.h"

namespace maquette {

/// How the window's arrays reach OpenGL, shared by all its canvases: from a device through interop while
/// that works, and otherwise through the host.
class Transfer {
public:
    /// Enough to choose a range or to fit a view, and little to copy from a device at every step.
    static constexpr int kSampleSize = 1024;

    /// `uploader` is null on the CPU back end.
    explicit Transfer(std::unique_ptr<Uploader> uploader = {}) : uploader_(std::move(uploader)) {}

    [[nodiscard]] bool usesInterop() const { return uploader_ && failure_.empty(); }
    /// Why interop was given up, or empty.
    [[nodiscard]] const std::string& failure() const { return failure_; }
    /// Device bytes that reached OpenGL without passing through the host, and those copied to the host.
    [[nodiscard]] std::size_t bytesShared() const { return bytesShared_; }
    [[nodiscard]] std::size_t bytesRead() const { return bytesRead_; }

    /// The array's elements, or an even sample of at most `limit` of them. Unlike a download, it does not
    /// wait for the worker. Empty if the array is null or its elements have another size.
    template <class T>
    [[nodiscard]] std::vector<T> read(const ArrayRef& array, int limit = std::numeric_limits<int>::max()) {
        if (countOf(array) == 0 || array->elementBytes != sizeof(T)) return {};
        std::vector<T> elements(minOf(array->count(), limit));
        read(*array, elements.data(), int(elements.size()));
        return elements;
    }
    /// Copies `count` evenly spaced elements.
    void read(const DrawArray& array, void* host, int count);

    /// Null if interop is not available, which `failure` then explains.
    [[nodiscard]] std::unique_ptr<UploadTarget> share(unsigned glBuffer);
    /// False if interop has stopped working.
    [[nodiscard]] bool write(UploadTarget& target, Span<const std::byte> source);

private:
    std::unique_ptr<Uploader> uploader_;
    std::string failure_;
    std::size_t bytesShared_ = 0, bytesRead_ = 0;
};

}  // namespace maquette
