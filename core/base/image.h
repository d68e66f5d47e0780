#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/image_view.h"

namespace maquette {

/// Packed pixels in host memory.
template <class T>
struct Image {
    int width = 0, height = 0;
    std::vector<T> pixels;

    Image() = default;
    Image(int columns, int rows, T value = {})
        : width(columns), height(rows), pixels(std::size_t(columns) * rows, value) {}

    T& operator()(int x, int y) { return pixels[std::size_t(y) * width + x]; }
    const T& operator()(int x, int y) const { return pixels[std::size_t(y) * width + x]; }
    ImageView<T> view() { return {pixels.data(), width, height, width}; }
    ImageView<const T> view() const { return {pixels.data(), width, height, width}; }
};

/// Packed pixels in a back end's memory; not initialised.
template <class T>
struct DeviceImage {
    int width = 0, height = 0;
    Buffer<T> pixels;

    DeviceImage() = default;
    DeviceImage(Backend& backend, int columns, int rows)
        : width(columns), height(rows), pixels(backend, std::size_t(columns) * rows) {}
    DeviceImage(Backend& backend, const Image<T>& image)
        : width(image.width), height(image.height), pixels(backend, image.pixels) {}

    ImageView<T> view() { return {pixels.span().data, width, height, width}; }
    ImageView<const T> view() const { return {pixels.span().data, width, height, width}; }
    [[nodiscard]] Image<T> download() const {
        Image<T> image;
        image.width = width;
        image.height = height;
        image.pixels = pixels.download();
        return image;
    }
};

}  // namespace maquette
