#pragma once

#include <utility>
#include <vector>

#include "core/base/backend.h"

namespace maquette {

/// Owns an array in a back end's memory. It moves but does not copy, and every transfer is a visible call.
/// It may be destroyed while kernels that use it are still queued.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;
    /// The elements are not initialised.
    Buffer(Backend& backend, std::size_t count)
        : backend_(&backend),
          data_(count == 0 ? nullptr : static_cast<T*>(backend.allocate(count * sizeof(T)))),
          size_(count) {}
    Buffer(Backend& backend, const std::vector<T>& values) : Buffer(backend, values.size()) {
        upload(values);
    }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        Buffer(std::move(other)).swap(*this);
        return *this;
    }
    ~Buffer() {
        if (data_ != nullptr) backend_->release(data_, bytes());
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] int count() const { return static_cast<int>(size_); }
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// Null for a buffer that was made by the default constructor.
    [[nodiscard]] Backend* backend() const { return backend_; }

    Span<T> span() { return {data_, size_}; }
    Span<const T> span() const { return {data_, size_}; }
    operator Span<T>() { return span(); }
    operator Span<const T>() const { return span(); }

    void fillBytes(std::uint8_t byte) {
        if (!empty()) backend_->fill(data_, byte, bytes());
    }
    /// Requires `first + values.size() <= size()`.
    void upload(const std::vector<T>& values, std::size_t first = 0) {
        if (!values.empty()) backend_->upload(data_ + first, values.data(), values.size() * sizeof(T));
    }
    [[nodiscard]] std::vector<T> download() const { return download(0, size_); }
    [[nodiscard]] std::vector<T> download(std::size_t first, std::size_t length) const {
        std::vector<T> values(length);
        if (length > 0) backend_->download(values.data(), data_ + first, length * sizeof(T));
        return values;
    }
    [[nodiscard]] T downloadOne(std::size_t index) const { return download(index, 1).front(); }
    /// A copy of the first `length` elements.
    [[nodiscard]] Buffer clone(std::size_t length) const {
        if (length == 0) return {};
        Buffer result(*backend_, length);
        backend_->copy(result.data_, data_, result.bytes());
        return result;
    }
    [[nodiscard]] Buffer clone() const { return clone(size_); }
    /// A copy in the memory of `Backend::allocateAside`, from which `clone` brings it back; or else empty.
    [[nodiscard]] Buffer cloneAside() const {
        Buffer result;
        if (!empty()) result.data_ = static_cast<T*>(backend_->allocateAside(bytes()));
        if (result.data_ == nullptr) return result;
        result.backend_ = backend_;
        result.size_ = size_;
        backend_->copy(result.data_, data_, bytes());
        return result;
    }

private:
    void swap(Buffer& other) noexcept {
        std::swap(backend_, other.backend_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
    }

    Backend* backend_ = nullptr;
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace maquette
