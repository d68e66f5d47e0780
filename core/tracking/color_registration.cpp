#include "core/tracking/color_registration.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"

namespace maquette::tracking {
namespace {

constexpr int kEdgeMapWidth = 320, kLeastColorSide = 16;
constexpr std::size_t kMaxOutlinePoints = 600;  ///< In each frame.
constexpr std::size_t kMinOutlinePoints = 500;  ///< In all.

/// A point on the near side of a jump in depth.
struct OutlinePoint {
    Vec2f plane;
    float inverseDepth;
    int axis;  ///< The jump is along x or along y.
};

struct Evidence {
    std::vector<OutlinePoint> outline;
    /// How much stronger than its surroundings the edge across each axis is.
    std::array<Image<float>, 2> edges;
};

/// The zoom's logarithm, a shift of the image plane in x and y, and the baseline in typical depths.
using Placement = std::array<float, 4>;

std::vector<OutlinePoint> outlineOf(const Image<std::uint16_t>& depth, const Sensor& sensor) {
    constexpr int kJumpTenths = 11;              // What lies beyond an outline is a tenth farther, or more.
    const int gap = maxOf(depth.width / 40, 1);  // The shadow that a projector leaves beside an outline.
    const auto at = [&](int x, int y) {
        return depth.view().contains(x, y) && depth(x, y) != kNoDepth ? depth(x, y) : 0;
    };
    std::vector<OutlinePoint> all, kept;
    for (int y = 0; y < depth.height; y += 2) {
        for (int x = 0; x < depth.width; ++x) {
            const int z = at(x, y);
            for (int direction = 0; direction < 4 && z > 0; ++direction) {
                const int axis = direction / 2, sign = direction % 2 * 2 - 1, dx = (1 - axis) * sign,
                          dy = axis * sign;
                int beyond = 0;
                for (int k = 1; k <= gap && beyond == 0; ++k) beyond = at(x + k * dx, y + k * dy);
                if (10 * beyond < kJumpTenths * z) continue;
                const Vec3f ray =
                    sensor.depthCamera.ray(Vec2f{float(2 * x + 1 + dx), float(2 * y + 1 + dy)} / 2);
                all.push_back({{ray.x, ray.y}, sensor.unitsPerMetre * sensor.typicalDepthM / float(z), axis});
            }
        }
    }
    for (std::size_t i = 0; i < all.size(); i += ceilDiv(all.size(), kMaxOutlinePoints))
        kept.push_back(all[i]);
    return kept;
}

Image<float> blurred(Image<float> image, int radius) {
    for (int pass = 0; pass < 2; ++pass) {
        Image<float> turned(image.height, image.width);
        for (int y = 0; y < image.height; ++y) {
            float sum = 0;
            for (int x = -2 * radius; x < image.width; ++x) {
                sum += image.view().clamped(x + radius, y);
                if (x < 0) continue;
                turned(y, x) = sum / float(2 * radius + 1);
                sum -= image.view().clamped(x - radius, y);
            }
        }
        image = std::move(turned);
    }
    return image;
}

Image<float> edgesOf(const Image<Rgba8>& color, int axis) {
    const int step = maxOf(color.width / kEdgeMapWidth, 1), dx = (1 - axis) * step, dy = axis * step;
    Image<float> edges(color.width / step, color.height / step);
    for (int y = 0; y < edges.height; ++y) {
        for (int x = 0; x < edges.width; ++x) {
            const int u = x * step + step / 2, v = y * step + step / 2;
            const Rgba8 a = color.view().clamped(u - dx, v - dy), b = color.view().clamped(u + dx, v + dy);
            edges(x, y) = std::sqrt(float(std::abs(a.r - b.r) + std::abs(a.g - b.g) + std::abs(a.b - b.b)));
        }
    }
    const Image<float> surroundings = blurred(edges, maxOf(edges.width / 32, 2));
    edges = blurred(std::move(edges), 1);
    for (std::size_t i = 0; i < edges.pixels.size(); ++i) edges.pixels[i] -= surroundings.pixels[i];
    return edges;
}

/// A baseline alone would shift the whole image too; taking that out makes the four numbers independent.
Pinhole lensAt(const Pinhole& lens, const Placement& placement) {
    const float fx = lens.fx * std::exp(placement[0]), fy = lens.fy * std::exp(placement[0]);
    return {fx,         fy,         lens.cx + fx * (placement[1] - placement[3]), lens.cy + fy * placement[2],
            lens.width, lens.height};
}

float fitOf(const std::vector<Evidence>& frames, const Pinhole& lens, const Placement& placement,
            std::size_t stride) {
    float sum = 0, count = 0;
    for (const Evidence& frame : frames) {
        const Pinhole camera = lensAt(lens, placement).resized(frame.edges[0].width, frame.edges[0].height);
        for (std::size_t i = 0; i < frame.outline.size(); i += stride, ++count) {
            const OutlinePoint& point = frame.outline[i];
            const Vec2f at =
                camera.project({point.plane.x + placement[3] * point.inverseDepth, point.plane.y, 1});
            if (camera.contains(at)) sum += frame.edges[point.axis](int(at.x), int(at.y));
        }
    }
    return sum / count;
}

Placement bestOnGrid(const std::vector<Evidence>& frames, const Pinhole& lens) {
    constexpr int kZooms = 12, kShifts = 6;
    constexpr float kZoomStep = 0.03f, kShiftStep = 0.01f;
    std::array<std::pair<float, Placement>, 2 * kZooms + 1> best{};
    parallelFor(best.size(), [&](std::size_t zoom) {
        for (int y = -kShifts; y <= kShifts; ++y) {
            for (int x = -kShifts; x <= kShifts; ++x) {
                const Placement placement{kZoomStep * float(int(zoom) - kZooms), kShiftStep * float(x),
                                          kShiftStep * float(y), 0};
                best[zoom] = std::max(best[zoom], {fitOf(frames, lens, placement, 2), placement});
            }
        }
    });
    return std::max_element(best.begin(), best.end())->second;
}

Placement climbed(const std::vector<Evidence>& frames, const Pinhole& lens, Placement placement) {
    constexpr float kFirstStep = 0.008f;  // Within the grid's.
    constexpr int kRounds = 24, kRoundsPerHalving = 6;
    float fit = fitOf(frames, lens, placement, 1);
    for (int round = 0; round < kRounds; ++round) {
        for (int move = 0; move < 8; ++move) {
            Placement trial = placement;
            trial[move / 2] +=
                (move % 2 == 0 ? kFirstStep : -kFirstStep) / float(1 << round / kRoundsPerHalving);
            if (const float better = fitOf(frames, lens, trial, 1); better > fit)
                std::tie(fit, placement) = std::pair(better, trial);
        }
    }
    return placement;
}

}  // namespace

bool registerColor(Sensor& sensor, const std::vector<std::shared_ptr<const FrameImages>>& frames) {
    std::vector<Evidence> evidence(frames.size());
    parallelFor(frames.size(), [&](std::size_t i) {
        const FrameImages& frame = *frames[i];
        if (minOf(frame.color.width, frame.color.height) >= kLeastColorSide)
            evidence[i] = {outlineOf(frame.depth, sensor),
                           {edgesOf(frame.color, 0), edgesOf(frame.color, 1)}};
    });
    std::size_t points = 0;
    for (const Evidence& frame : evidence) points += frame.outline.size();
    if (points < kMinOutlinePoints) return false;

    const Pinhole lens = sensor.colorCamera;
    const Placement placement = climbed(evidence, lens, bestOnGrid(evidence, lens));
    const float before = fitOf(evidence, lens, {}, 1), after = fitOf(evidence, lens, placement, 1);
    // The best of thousands of placements stands this far above nothing by chance.
    constexpr float kChanceOfOnePoint = 15;
    const float chance = kChanceOfOnePoint / std::sqrt(float(points));
    constexpr float kLeastGain = 3;  // Colour that is registered already fits nearly as well before.
    if (after < kLeastGain * maxOf(before, 0.0f) + chance) return false;
    sensor.colorCamera = lensAt(lens, placement);
    sensor.colorFromDepth = {placement[3] * sensor.typicalDepthM, 0, 0};
    sensor.colorTrust = 0.1f;  // The estimate is good to a few pixels, not to a fraction of one.
    return true;
}

}  // namespace maquette::tracking
