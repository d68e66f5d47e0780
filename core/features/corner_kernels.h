#pragma once

#include "core/features/convolution_kernels.h"
#include "core/features/detector.h"

// The classic corner detectors. All images here are packed, and grey runs from 0 to 255.
namespace maquette {

/// The scale given to a corner, in pixels of the image that it was found in: the blur of ORB's comparisons.
inline constexpr float kCornerScale = 2;

/// The products xx, xy and yy of Sobel's gradient, for grey from 0 to 1 and with weights that add up to 1.
MAQUETTE_HD Vec3f gradientProducts(const float* up, const float* row, const float* down, int left, int x,
                                   int right) {
    constexpr float kUnit = 1.0f / (4 * 255);
    const float dx = (up[right] - up[left] + 2 * (row[right] - row[left]) + down[right] - down[left]) * kUnit;
    const float dy = (down[left] - up[left] + 2 * (down[x] - up[x]) + down[right] - up[right]) * kUnit;
    return {dx * dx, dx * dy, dy * dy};
}

MAQUETTE_HD float harrisResponse(Vec3f products, float k) {
    return products.x * products.z - square(products.y) - k * square(products.x + products.z);
}

struct GradientProducts {
    ImageView<const float> grey;
    ImageView<float> xx, xy, yy;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec3f products = gradientProducts(&grey(0, mirrored(y - 1, grey.height)), &grey(0, y),
                                                &grey(0, mirrored(y + 1, grey.height)),
                                                mirrored(x - 1, grey.width), x, mirrored(x + 1, grey.width));
        xx(x, y) = products.x;
        xy(x, y) = products.y;
        yy(x, y) = products.z;
    }
};

struct HarrisResponse {
    Span<const float> xx, xy, yy;
    float k;
    Span<float> response;

    MAQUETTE_HD void operator()(int i) const { response[i] = harrisResponse({xx[i], xy[i], yy[i]}, k); }
};

/// Writes, for each FAST corner, the least by which its best arc differs from its centre.
struct ScoreFast {
    static constexpr int kRadius = 3, kCircle = 16;

    ImageView<const float> grey;
    float threshold;
    int arc;
    ImageView<float> scores;

    /// An arc of more than half the circle holds one of every two opposite pixels.
    MAQUETTE_HD bool passes(int x, int y) const {
        const float* centre = grey.data + y * grey.rowPitch + x;
        const auto brighter = [&](std::ptrdiff_t offset) { return maxOf(centre[offset], centre[-offset]); };
        const auto darker = [&](std::ptrdiff_t offset) { return minOf(centre[offset], centre[-offset]); };
        const std::ptrdiff_t a = 3, b = 2 * grey.rowPitch + 2, c = 3 * grey.rowPitch,
                             d = 2 * grey.rowPitch - 2;
        const float bright = minOf(minOf(brighter(a), brighter(b)), minOf(brighter(c), brighter(d)));
        const float dark = maxOf(maxOf(darker(a), darker(b)), maxOf(darker(c), darker(d)));
        return maxOf(bright - *centre, *centre - dark) > threshold;
    }

    MAQUETTE_HD void examine(int x, int y) const {
        constexpr int kSine[kCircle] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
        float differences[2 * kCircle], low[kCircle], high[kCircle];
        MAQUETTE_UNROLL
        for (int i = 0; i < kCircle; ++i)
            low[i] = high[i] = differences[i] = differences[i + kCircle] =
                grey(x + kSine[(i + kCircle / 4) % kCircle], y + kSine[i]) - grey(x, y);
        MAQUETTE_UNROLL
        for (int along = 1; along < kCircle; ++along) {
            if (along >= arc) break;
            MAQUETTE_UNROLL
            for (int start = 0; start < kCircle; ++start) {
                low[start] = minOf(low[start], differences[start + along]);
                high[start] = maxOf(high[start], differences[start + along]);
            }
        }
        float score = 0;
        MAQUETTE_UNROLL
        for (int start = 0; start < kCircle; ++start) score = maxOf(score, maxOf(low[start], -high[start]));
        if (score > threshold) scores(x, y) = score;
    }
};

enum class Suppression {
    None,
    Strict,         ///< A peak is higher than all eight neighbours.
    FirstOfEquals,  ///< Of equal neighbours, the first in reading order is the peak.
};

/// Makes candidates of the peaks of a score that are positive and at least `minimum`.
struct FindCorners {
    ImageView<const float> scores;
    float minimum;
    Suppression suppression;
    CandidateSink sink;

    MAQUETTE_HD bool passes(int x, int y) const {
        const float* at = scores.data + y * scores.rowPitch + x;
        const float *up = at - scores.rowPitch, *down = at + scores.rowPitch;
        const float earlier = maxOf(maxOf(up[-1], up[0]), maxOf(up[1], at[-1]));
        const float later = maxOf(maxOf(at[1], down[-1]), maxOf(down[0], down[1]));
        const bool beatsLater = (*at > later) | ((*at == later) & (suppression != Suppression::Strict));
        return (*at > 0) & (*at >= minimum) &
               ((suppression == Suppression::None) | ((*at > earlier) & beatsLater));
    }

    MAQUETTE_HD void examine(int x, int y) const {
        const Keypoint keypoint{{float(x) + 0.5f, float(y) + 0.5f}, kCornerScale, 0, scores(x, y)};
        sink.add({keypoint, keypoint.response, std::uint32_t(y * scores.rowPitch + x)});
    }
};

/// Takes the FAST corners of one level of a pyramid, rates them by Harris's response, and turns each towards
/// the centroid of the brightness around it.
struct FindOrbCorners {
    static constexpr int kCentroidRadius = 15, kHarrisRadius = 3;

    FindCorners corners;
    ImageView<const float> grey;
    int level;
    Vec2f spacing;  ///< The size of the level's pixels in the image.
    float harrisK;

    MAQUETTE_HD bool passes(int x, int y) const { return corners.passes(x, y); }

    MAQUETTE_HD void examine(int x, int y) const {
        const Keypoint keypoint{{(float(x) + 0.5f) * spacing.x, (float(y) + 0.5f) * spacing.y},
                                kCornerScale * spacing.x,
                                centroidAngle(x, y),
                                harris(x, y)};
        corners.sink.add(
            {keypoint, maxOf(0.0f, keypoint.response), std::uint32_t(y * grey.rowPitch + x), level});
    }

    MAQUETTE_HD float harris(int x, int y) const {
        Vec3f sum;
        for (int v = y - kHarrisRadius; v <= y + kHarrisRadius; ++v)
            for (int u = x - kHarrisRadius; u <= x + kHarrisRadius; ++u)
                sum += gradientProducts(&grey(0, v - 1), &grey(0, v), &grey(0, v + 1), u - 1, u, u + 1);
        return harrisResponse(sum / float(square(2 * kHarrisRadius + 1)), harrisK);
    }

    MAQUETTE_HD float centroidAngle(int x, int y) const {
        constexpr int kSide = 2 * kCentroidRadius + 1;
        float sums[kSide] = {}, moments[kSide] = {};  // Column by column, which vectorises.
        for (int v = -kCentroidRadius; v <= kCentroidRadius; ++v) {
            const float* row = &grey(x - kCentroidRadius, y + v);
            MAQUETTE_UNROLL
            for (int i = 0; i < kSide; ++i) {
                const bool inside =
                    square(i - kCentroidRadius) + v * v <= kCentroidRadius * (kCentroidRadius + 1);
                const float value = row[i] * float(inside);
                sums[i] += value;
                moments[i] += value * float(v);
            }
        }
        Vec2f moment;
        MAQUETTE_UNROLL
        for (int i = 0; i < kSide; ++i) moment += {sums[i] * float(i - kCentroidRadius), moments[i]};
        return std::atan2(moment.y, moment.x);
    }
};

}  // namespace maquette
