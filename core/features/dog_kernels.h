#pragma once

#include "core/base/mat.h"
#include "core/features/detector.h"
#include "core/features/scale_space.h"

namespace maquette {

/// The differences between neighbouring levels of an octave. They are never stored: subtracting is cheaper
/// than the trip to memory.
struct DogOctave {
    const float* pixels;
    int width, height;

    MAQUETTE_HD std::ptrdiff_t levelSize() const { return std::ptrdiff_t(width) * height; }
    MAQUETTE_HD const float* at(int x, int y, int level) const {
        return pixels + level * levelSize() + std::ptrdiff_t(y) * width + x;
    }
    MAQUETTE_HD float difference(const float* pixel) const { return pixel[levelSize()] - pixel[0]; }
};

/// The quadratic that fits the differences around one sample, over x, y and level.
struct DogFit {
    float value;
    Vec3f gradient;
    Mat3f hessian;

    MAQUETTE_HD DogFit(const DogOctave& dog, Vec3i sample) {
        const float* centre = dog.at(sample.x, sample.y, sample.z);
        const std::ptrdiff_t strides[3] = {1, dog.width, dog.levelSize()};
        const auto at = [&](std::ptrdiff_t offset) { return dog.difference(centre + offset); };
        value = at(0);
        MAQUETTE_UNROLL
        for (int i = 0; i < 3; ++i) {
            const std::ptrdiff_t a = strides[i], b = strides[(i + 1) % 3];
            gradient[i] = 0.5f * (at(a) - at(-a));
            hessian(i, i) = at(a) + at(-a) - 2 * value;
            hessian(i, (i + 1) % 3) = hessian((i + 1) % 3, i) =
                0.25f * (at(a + b) - at(a - b) - at(b - a) + at(-a - b));
        }
    }

    /// A ridge curves in one direction only, and a keypoint would slide along it.
    MAQUETTE_HD bool isRidge() const {
        constexpr float kMaxCurvatureRatio = 10;
        const float product = hessian(0, 0) * hessian(1, 1) - square(hessian(0, 1));
        return square(hessian(0, 0) + hessian(1, 1)) * kMaxCurvatureRatio >=
               square(kMaxCurvatureRatio + 1) * product;
    }
};

/// Finds the peaks and pits of one level among their 26 neighbours, and places them between the samples.
struct FindDogPeaks {
    static constexpr int kBorder = 4;

    ScaleSpaceView space;
    int octave, level;
    DogOctave dog;
    float contrast;
    CandidateSink sink;

    /// Tests six neighbours. The fitted peak can be a little higher than its sample.
    MAQUETTE_HD bool passes(int x, int y) const {
        const float* pixel = dog.at(x, y, level);
        const auto at = [&](std::ptrdiff_t offset) { return dog.difference(pixel + offset); };
        const float value = at(0), left = at(-1), right = at(1), up = at(-dog.width), down = at(dog.width);
        const float finer = at(-dog.levelSize()), coarser = at(dog.levelSize());
        const float high = maxOf(maxOf(maxOf(left, right), maxOf(up, down)), maxOf(finer, coarser));
        const float low = minOf(minOf(minOf(left, right), minOf(up, down)), minOf(finer, coarser));
        return (value >= maxOf(high, 0.8f * contrast)) | (value <= minOf(low, -0.8f * contrast));
    }

    MAQUETTE_HD bool peaks(const float* pixel) const {
        const float value = dog.difference(pixel), sign = value > 0 ? 1.0f : -1.0f;
        float highest = 0;
        for (int z = -1; z <= 1; ++z)
            for (int y = -1; y <= 1; ++y)
                for (int x = -1; x <= 1; ++x)
                    highest = maxOf(highest,
                                    sign * dog.difference(pixel + z * dog.levelSize() + y * dog.width + x));
        return highest <= sign * value;
    }

    /// Follows the fitted peak until it lies near the fit's own sample.
    MAQUETTE_HD void examine(int x, int y) const {
        constexpr int kMaxMoves = 4;
        constexpr float kNear = 0.6f;  // Above a half, or a peak between two samples would hop to and fro.
        if (!peaks(dog.at(x, y, level))) return;
        const auto towards = [](float offset) { return int(offset > kNear) - int(offset < -kNear); };
        Vec3i sample{x, y, level};
        for (int move = 0; move <= kMaxMoves; ++move) {
            const DogFit fit(dog, sample);
            if (!(std::abs(determinant(fit.hessian)) > 1e-12f)) return;
            const Vec3f offset = -(inverse(fit.hessian) * fit.gradient);
            const Vec3i next{
                sample.x + towards(offset.x), sample.y + towards(offset.y),
                clampTo(sample.z + towards(offset.z), 1, int{ScaleSpaceView::kLevelsPerDoubling})};
            if (next == sample) return accept(sample, fit, offset);
            if (minOf(next.x, next.y) < kBorder || minOf(dog.width - next.x, dog.height - next.y) <= kBorder)
                return;
            sample = next;
        }
    }

    MAQUETTE_HD void accept(Vec3i sample, const DogFit& fit, Vec3f offset) const {
        const float response = std::abs(fit.value + 0.5f * dot(fit.gradient, offset));
        if (!(response >= contrast && std::abs(offset.z) < 1) || fit.isRidge()) return;
        const Vec3f peak = sample.as<float>() + offset;
        const Keypoint keypoint{.position = space.imageFromOctave(octave, {peak.x, peak.y}),
                                .scale = ScaleSpaceView::blurOf(peak.z) * space.spacing(octave).x,
                                .response = response};
        sink.add({keypoint, response, std::uint32_t(dog.at(sample.x, sample.y, sample.z) - space.pixels)});
    }
};

struct DogResponse {
    DogOctave dog;
    int level;
    ImageView<float> response;

    MAQUETTE_HD void operator()(int x, int y) const {
        response(x, y) = std::abs(dog.difference(dog.at(x, y, level)));
    }
};

}  // namespace maquette
