#pragma once

#include <cstring>
#include <limits>

#include "core/base/random.h"
#include "core/features/feature_solver.h"

namespace maquette::test {

template <class To, class From>
Image<To> converted(const Image<From>& image) {
    Image<To> result(image.width, image.height);
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
        if constexpr (std::is_same_v<To, Rgba8>)
            result.pixels[i] = {image.pixels[i], image.pixels[i], image.pixels[i]};
        else
            result.pixels[i] = To(image.pixels[i]);
    }
    return result;
}

template <class Pixel>
Features featuresOf(Backend& backend, const Image<Pixel>& image, const FeatureOptions& options = {}) {
    return findFeatures(backend, DeviceImage<Pixel>(backend, image).view(), options);
}

template <class T>
bool sameBits(const std::vector<T>& a, const std::vector<T>& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

inline bool sameBits(const Features& a, const Features& b) {
    return sameBits(a.keypoints, b.keypoints) && a.colors == b.colors &&
           a.descriptors.download() == b.descriptors.download();
}

/// An image inside a larger buffer, at a random offset, row pitch and pixel step. Every other element is
/// poison: NaN, noise, or masked noise.
template <class Pixel>
class PoisonedRegion {
public:
    PoisonedRegion(Backend& backend, const Image<Pixel>& image, Random& random) {
        const int step = 1 + random.below(3), pitch = image.width * step + random.below(40);
        const int offset = random.below(20) * pitch + random.below(pitch);
        host_.resize(offset + std::size_t(pitch) * (image.height + 20));
        for (Pixel& element : host_) element = poison(random);
        const ImageView<Pixel> inside{host_.data() + offset, image.width, image.height, pitch, step};
        for (int y = 0; y < image.height; ++y)
            for (int x = 0; x < image.width; ++x) inside(x, y) = image(x, y);
        device_ = Buffer<Pixel>(backend, host_);
        view_ = {device_.span().data + offset, image.width, image.height, pitch, step};
    }

    [[nodiscard]] ImageView<Pixel> view() const { return view_; }

    /// Whether the region now holds `image`, with its surroundings as they were.
    [[nodiscard]] bool holds(const Image<Pixel>& image) const {
        std::vector<Pixel> expected = host_;
        ImageView<Pixel> inside = view_;
        inside.data = expected.data() + (view_.data - device_.span().data);
        for (int y = 0; y < image.height; ++y)
            for (int x = 0; x < image.width; ++x) inside(x, y) = image(x, y);
        return sameBits(device_.download(), expected);
    }

private:
    static Pixel poison(Random& random) {
        const auto noise = std::uint8_t(random.bits());
        if constexpr (std::is_same_v<Pixel, Rgba8>)
            return {noise, noise, noise, 0};
        else
            return std::is_same_v<Pixel, float> ? std::numeric_limits<Pixel>::quiet_NaN() : noise;
    }

    std::vector<Pixel> host_;
    Buffer<Pixel> device_;
    ImageView<Pixel> view_;
};

}  // namespace maquette::test
