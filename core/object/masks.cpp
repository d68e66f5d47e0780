#include "core/object/masks.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/directions.h"
#include "core/base/lens_forms.h"
#include "core/base/parallel.h"

namespace maquette::object {
namespace {

Lensf smallLensOf(const Lensd& lens) {
    constexpr int kLongSide = 256;
    return shrunkTo(lens, kLongSide).as<float>();
}

/// Nothing far outside the frame, where a lens's polynomial may fold a point back in.
std::optional<Vec2f> pixelOf(const Lensf& lens, Vec3f inCamera) {
    const float widest = float(maxOf(lens.width, lens.height)) / lens.fx;
    if (!lens.faces(inCamera) || norm(lens.flatten(inCamera)) > widest) return {};
    return lens.project(inCamera);
}

}  // namespace

std::vector<Vec3f> cornersOf(const std::vector<Vec3f>& points) {
    constexpr int kDirections = 300;

    std::vector<Vec3f> corners(kDirections);
    parallelFor(corners.size(), [&](std::size_t index) {
        const Vec3f direction = spreadDirection(int(index), kDirections);
        corners[index] = std::ranges::max(points, {}, [&](Vec3f point) { return dot(point, direction); });
    });
    return corners;
}

Image<std::uint8_t> maskOf(const std::vector<Vec3f>& corners, const FoundObject& object, const Lensd& lens,
                           const Rigid3d& cameraFromWorld) {
    constexpr int kSides = 24;
    // Of the outline's width; and in the mask's pixels, for the windows that are matched along it.
    constexpr float kMargin = 0.06f, kLeastMargin = 3;
    const Lensf small = smallLensOf(lens);
    std::array<Vec2f, kSides> outwards;
    std::array<float, kSides> reaches{};
    for (int side = 0; side < kSides; ++side) {
        outwards[side] =
            Vec2d{std::cos(2 * kPi * side / kSides), std::sin(2 * kPi * side / kSides)}.as<float>();
        reaches[side] = -HUGE_VALF;
    }
    float middleDistance = 0, width = 0;
    for (const Vec3f corner : corners) {
        const Vec3f inCamera = cameraFromWorld.as<float>() * corner;
        const std::optional<Vec2f> pixel = pixelOf(small, inCamera);
        middleDistance += norm(inCamera) / float(corners.size());
        for (int side = 0; side < kSides; ++side)
            reaches[side] = pixel ? maxOf(reaches[side], dot(outwards[side], *pixel)) : HUGE_VALF;
    }
    for (int side = 0; side < kSides / 2; ++side)
        width = maxOf(width, reaches[side] + reaches[side + kSides / 2]);
    const float margin = kMargin * width + kLeastMargin;

    const Silhouette neighbours(object.neighbours, object.cell, lens, cameraFromWorld);
    Image<std::uint8_t> mask(small.width, small.height);
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            bool isShown = neighbours.distances()(x, y) > middleDistance;
            for (int side = 0; side < kSides && isShown; ++side)
                isShown =
                    dot(outwards[side], Vec2f{float(x) + 0.5f, float(y) + 0.5f}) < reaches[side] + margin;
            mask(x, y) = isShown ? 255 : 0;
        }
    }
    return mask;
}

Silhouette::Silhouette(const std::vector<Vec3f>& points, float cell, const Lensd& lens,
                       const Rigid3d& cameraFromWorld)
    : lens_(smallLensOf(lens)),
      shrink_(float(lens_.width) / float(lens.width)),
      distances_(lens_.width, lens_.height, HUGE_VALF) {
    constexpr float kWidestSplat = 16;
    for (const Vec3f point : points) {
        const Vec3f inCamera = cameraFromWorld.as<float>() * point;
        const std::optional<Vec2f> pixel = pixelOf(lens_, inCamera);
        if (!pixel) continue;
        const float distance = norm(inCamera), radius = minOf(cell * lens_.fx / distance, kWidestSplat);
        for (int y = maxOf(0, int(pixel->y - radius)); y < lens_.height && float(y) < pixel->y + radius; ++y)
            for (int x = maxOf(0, int(pixel->x - radius)); x < lens_.width && float(x) < pixel->x + radius;
                 ++x)
                distances_(x, y) = minOf(distances_(x, y), distance);
    }
}

bool Silhouette::holds(Vec2f pixel) const {
    constexpr int kMargin = 3;
    const Vec2i at = (pixel * shrink_).as<int>();
    return std::ranges::none_of(
        std::array<Vec2i, 4>{{{kMargin, 0}, {-kMargin, 0}, {0, kMargin}, {0, -kMargin}}},
        [&](Vec2i step) { return std::isinf(distances_.view().clamped(at.x + step.x, at.y + step.y)); });
}

}  // namespace maquette::object
