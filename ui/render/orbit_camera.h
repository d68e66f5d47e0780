#pragma once

#include <vector>

#include "core/base/rigid.h"

namespace maquette {

/// The viewport's camera, with the axes of a photo's: x right, y down, z forward. It turns like a turntable
/// about `up`. Screen positions are in half heights of the view, from its centre.
struct OrbitCamera {
    static constexpr float kUsualTanHalfHeight = 0.36f;

    Rigid3f cameraFromWorld;
    float focusDistance = 1;  ///< To what it looks at; this sets the speed of panning and the near plane.
    float tanHalfHeight = kUsualTanHalfHeight;

    [[nodiscard]] Vec3f forward() const { return cameraFromWorld.rotation.rows[2]; }
    [[nodiscard]] Vec3f pointAt(Vec2f screen, float depth) const;
    [[nodiscard]] float nearDistance() const { return 0.02f * focusDistance; }

    void place(Vec3f centre, const Mat3f& rotation) { cameraFromWorld = {rotation, -(rotation * centre)}; }
    /// Looks along `direction` at the same focus, without roll. `top` is the screen's top for a view along
    /// `up`.
    void lookAlong(Vec3f direction, Vec3f up, Vec3f top);
    void orbit(Vec3f pivot, Vec2f angles, Vec3f up);
    void pan(Vec2f screenShift, float depth);
    /// A factor above 1 moves towards the target, which keeps its place on the screen.
    void zoom(Vec3f target, float factor);
    /// Moves without turning, so that the points fill the view.
    void frame(const std::vector<Vec3f>& points, float aspect);
};

/// The points less the few that lie far from the rest.
[[nodiscard]] std::vector<Vec3f> withoutStrays(std::vector<Vec3f> points);

}  // namespace maquette
