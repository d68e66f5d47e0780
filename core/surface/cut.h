#pragma once

#include <functional>

#include "core/base/geometry.h"
#include "core/base/mat.h"

namespace maquette {

/// The space between two corners, along the axes.
struct Box {
    Vec3d low, high;

    [[nodiscard]] bool contains(Vec3d position) const;
};

/// What a lasso on the screen encloses, at any depth. A position p is in front of the viewer if w > 0 and
/// then lands at (x/w, y/w), where (x, y, w) = `linear` · p + `offset`.
struct Lasso {
    Mat3d linear;
    Vec3d offset;
    std::vector<Vec2d> outline;

    [[nodiscard]] bool contains(Vec3d position) const;
};

/// It is called on many threads.
using IsWanted = std::function<bool(Vec3f position)>;

/// The points, or the faces all of whose corners, are wanted. These throw `empty_crop` if there are none.
[[nodiscard]] DeviceCloud partWhere(const DeviceCloud& cloud, const IsWanted& isWanted);
[[nodiscard]] DeviceMesh partWhere(const DeviceMesh& mesh, const IsWanted& isWanted);
/// The same, by a flag of 0 or 1 for each point or vertex.
[[nodiscard]] DeviceMesh flaggedPart(const DeviceMesh& mesh, const std::vector<std::uint8_t>& keep);
[[nodiscard]] DeviceCloud flaggedPart(const DeviceCloud& cloud, const std::vector<std::uint8_t>& keep);

}  // namespace maquette
