#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/features/convolution_kernels.h"

namespace maquette {
namespace {

using Lanes = float __attribute__((vector_size(32), aligned(4), may_alias));
constexpr int kLanes = 8;
constexpr int kBlock = 8 * kLanes;  ///< Enough independent sums to hide the latency of a multiply-add.
constexpr int kMaxTaps = 2 * Taps::kMaxRadius + 1;
/// A tile's rows stay in the first-level cache between the two passes.
constexpr int kTileWidth = 256, kTileHeight = 256;

/// The weighted sum of rows whose length is padded to a multiple of `kBlock`.
inline void blend(const float* const* rows, const Taps& taps, int length, float* result) {
    for (int x = 0; x < length; x += kBlock) {
        Lanes sums[kBlock / kLanes] = {};
        for (int tap = 0; tap <= 2 * taps.radius; ++tap) {
            const auto* values = reinterpret_cast<const Lanes*>(rows[tap] + x);
#pragma GCC unroll 8
            for (int i = 0; i < kBlock / kLanes; ++i) sums[i] += taps.weights[tap] * values[i];
        }
#pragma GCC unroll 8
        for (int i = 0; i < kBlock / kLanes; ++i) reinterpret_cast<Lanes*>(result + x)[i] = sums[i];
    }
}

/// Copies the columns [begin, end) of a row, which may reach beyond both edges.
template <class Pixel>
void loadRow(const ImageView<const Pixel>& source, int y, int begin, int end, float* line) {
    const int first = std::max(begin, 0), last = std::min(end, source.width);
    const Pixel* row = &source(0, y);
    for (int x = begin; x < first; ++x) line[x - begin] = source(mirrored(x, source.width), y);
    if (source.pixelStep == 1)
        std::copy(row + first, row + last, line + first - begin);
    else
        for (int x = first; x < last; ++x) line[x - begin] = source(x, y);
    for (int x = last; x < end; ++x) line[x - begin] = source(mirrored(x, source.width), y);
}

template <class Pixel>
void filterTile(const ConvolveSeparable<Pixel>& job, int left, int top) {
    const auto& [source, alongX, alongY, target] = job;
    const int width = std::min(kTileWidth, source.width - left);
    const int bottom = std::min(top + kTileHeight, source.height), window = 2 * alongY.radius + 1;
    alignas(64) float line[kTileWidth + kMaxTaps] = {}, ring[kMaxTaps][kTileWidth], result[kTileWidth];
    const float *shifted[kMaxTaps], *rows[2 * kMaxTaps];
    for (int tap = 0; tap < kMaxTaps; ++tap) shifted[tap] = line + tap;
    for (int tap = 0; tap < window; ++tap) rows[tap] = rows[tap + window] = ring[tap];
    for (int y = top - alongY.radius, slot = 0; y < bottom + alongY.radius; ++y) {
        loadRow(source, mirrored(y, source.height), left - alongX.radius, left + width + alongX.radius, line);
        blend(shifted, alongX, width, ring[slot]);
        slot = slot + 1 == window ? 0 : slot + 1;
        const int complete = y - alongY.radius;
        if (complete < top) continue;
        const bool direct = target.pixelStep == 1 && width % kBlock == 0;
        blend(rows + slot, alongY, width, direct ? &target(left, complete) : result);
        if (!direct)
            for (int x = 0; x < width; ++x) target(left + x, complete) = result[x];
    }
}

template <class Pixel>
void requireSameSize(ImageView<const Pixel> source, ImageView<float> target) {
    require(source.width == target.width && source.height == target.height, "a filter keeps the size");
}

}  // namespace

template <class Pixel>
void ConvolveSeparable<Pixel>::runOnCpu() const {
    const int columns = ceilDiv(source.width, kTileWidth), rows = ceilDiv(source.height, kTileHeight);
    parallelFor(std::size_t(columns) * rows, [&](std::size_t tile) {
        vectorised(
            [&] { filterTile(*this, int(tile % columns) * kTileWidth, int(tile / columns) * kTileHeight); });
    });
}

Taps gaussianTaps(float sigma, int radius) {
    require(sigma > 0 && radius <= Taps::kMaxRadius, "a Gaussian has a width, and fits its taps");
    Taps taps{.radius = radius >= 0 ? radius : std::min(int(std::lround(3.3f * sigma)), Taps::kMaxRadius)};
    const auto weight = [&](int offset) { return std::exp(-0.5 * square(offset / double(sigma))); };
    double sum = 0;
    for (int offset = -taps.radius; offset <= taps.radius; ++offset) sum += weight(offset);
    for (int offset = -taps.radius; offset <= taps.radius; ++offset)
        taps.weights[taps.radius + offset] = float(weight(offset) / sum);
    return taps;
}

Taps boxTaps(int radius) {
    require(radius >= 0 && radius <= Taps::kMaxRadius, "a box fits its taps");
    Taps taps{.radius = radius};
    std::fill_n(taps.weights, 2 * radius + 1, 1 / float(2 * radius + 1));
    return taps;
}

template <class Pixel>
void convolveSeparable(Backend& backend, ImageView<const Pixel> source, const Taps& alongX,
                       const Taps& alongY, ImageView<float> target) {
    requireSameSize(source, target);
    if (!source.empty()) runTuned(backend, ConvolveSeparable<Pixel>{source, alongX, alongY, target});
}

template <class Pixel>
void convolve(Backend& backend, ImageView<const Pixel> source, ImageView<const float> weights,
              ImageView<float> target) {
    requireSameSize(source, target);
    forEachPixel(backend, source.width, source.height, Convolve<Pixel>{source, weights, target});
}

template void convolveSeparable(Backend&, ImageView<const float>, const Taps&, const Taps&, ImageView<float>);
template void convolveSeparable(Backend&, ImageView<const std::uint8_t>, const Taps&, const Taps&,
                                ImageView<float>);
template void convolve(Backend&, ImageView<const float>, ImageView<const float>, ImageView<float>);
template void convolve(Backend&, ImageView<const std::uint8_t>, ImageView<const float>, ImageView<float>);

}  // namespace maquette
