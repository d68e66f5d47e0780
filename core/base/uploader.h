#pragma once

#include <cstddef>
#include <memory>

#include "core/base/span.h"

namespace maquette {

/// An OpenGL buffer that a device can write to. Make, use and destroy it with the buffer's context current.
class UploadTarget {
public:
    virtual ~UploadTarget() = default;
    /// Replaces the start of the buffer without passing through the host. The source may be freed on return.
    virtual void write(Span<const std::byte> source) = 0;
};

/// Brings a device's memory to the display. It works beside the back end's queue and never waits for it, so
/// whoever publishes an array calls `Backend::synchronize` first.
class Uploader {
public:
    virtual ~Uploader() = default;
    /// Throws an Error if the device cannot share the buffer, as when another GPU drives the display.
    [[nodiscard]] virtual std::unique_ptr<UploadTarget> share(unsigned glBuffer) = 0;
    /// Copies `count` elements to the host, taking every `step`th one.
    virtual void read(void* host, const std::byte* source, std::size_t elementBytes, std::size_t count,
                      std::size_t step) = 0;
};

}  // namespace maquette
