#pragma once

#include <optional>

#include "core/base/image.h"

namespace maquette {

/// A copy of an image that waits in main memory, off the card.
template <class T>
class ShelvedImage {
public:
    /// None if the back end has no shelf, or no room on it.
    [[nodiscard]] static std::optional<ShelvedImage> of(const DeviceImage<T>& image) {
        ShelvedImage shelved(image.width, image.height, image.pixels.cloneAside());
        return shelved.pixels_.empty() ? std::nullopt : std::optional(std::move(shelved));
    }

    [[nodiscard]] DeviceImage<T> fetch() const {
        DeviceImage<T> image;
        image.width = width_;
        image.height = height_;
        image.pixels = pixels_.clone();
        return image;
    }

private:
    ShelvedImage(int width, int height, Buffer<T> pixels)
        : width_(width), height_(height), pixels_(std::move(pixels)) {}

    int width_, height_;
    Buffer<T> pixels_;
};

/// A finished image that stays on the card, unless half of the card's memory is taken.
template <class T>
class KeptImage {
public:
    KeptImage() = default;
    explicit KeptImage(DeviceImage<T> image) {
        const Backend& backend = *image.pixels.backend();
        if (backend.bytesFree() < backend.bytesInUse()) shelved_ = ShelvedImage<T>::of(image);
        if (!shelved_) onCard_ = std::make_shared<const DeviceImage<T>>(std::move(image));
    }

    [[nodiscard]] std::shared_ptr<const DeviceImage<T>> get() const {
        return shelved_ ? std::make_shared<const DeviceImage<T>>(shelved_->fetch()) : onCard_;
    }

private:
    std::shared_ptr<const DeviceImage<T>> onCard_;
    std::optional<ShelvedImage<T>> shelved_;
};

}  // namespace maquette
