#pragma once

#include <memory>

#include "core/base/image.h"
#include "core/base/snapshot.h"

namespace maquette {

/// `width × height` packed elements that never change, on a device or on the host.
struct DrawArray {
    int elementBytes = 0;
    int width = 0, height = 1;
    const void* data = nullptr;
    bool isOnHost = true;
    std::shared_ptr<const void> owner;  ///< Keeps `data` alive.

    [[nodiscard]] int count() const { return width * height; }
    [[nodiscard]] Span<const std::byte> bytes() const {
        return {static_cast<const std::byte*>(data), std::size_t(count()) * elementBytes};
    }
};

/// The functions that make one give null for an array with no elements.
using ArrayRef = std::shared_ptr<const DrawArray>;

/// Also null if there is no snapshot, or no such array in it.
[[nodiscard]] ArrayRef arrayOf(const std::shared_ptr<const Snapshot>& snapshot, const std::string& name);

/// A buffer that belongs to `owner`, without a copy. The back end must have finished writing it.
template <class T>
[[nodiscard]] ArrayRef arrayOf(std::shared_ptr<const void> owner, const Buffer<T>& buffer, int height = 1) {
    if (buffer.empty()) return nullptr;
    return std::make_shared<DrawArray>(
        DrawArray{sizeof(T), buffer.count() / height, height, buffer.span().data,
                  buffer.backend()->kind() == BackendKind::Cpu, std::move(owner)});
}

/// With a `height` above 1 the array is an image.
template <class T>
[[nodiscard]] ArrayRef hostArray(std::vector<T> elements, int height = 1) {
    if (elements.empty()) return nullptr;
    const auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
    return std::make_shared<DrawArray>(
        DrawArray{sizeof(T), int(owner->size()) / height, height, owner->data(), true, owner});
}

template <class T>
[[nodiscard]] ArrayRef hostArray(Image<T> image) {
    return hostArray(std::move(image.pixels), image.height);
}

[[nodiscard]] inline int countOf(const ArrayRef& array) {
    return array ? array->count() : 0;
}

/// One field of every element of an array.
struct Attribute {
    ArrayRef array;
    int offset = 0;  ///< In bytes, from the start of an element.

    explicit operator bool() const { return array != nullptr; }
};

}  // namespace maquette
