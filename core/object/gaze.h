#pragma once

#include <optional>

#include "core/base/sparse_model.h"

namespace maquette::object {

/// Where the search for an axis starts. It leans, so that no axis along x or y is square to it.
inline constexpr Vec3d kRoughlyUp{0.1, 0.2, 1};

/// What the placed cameras of a model look at together.
class Gaze {
public:
    /// Nothing unless they go round a place that they have before them.
    [[nodiscard]] static std::optional<Gaze> of(const SparseModel& model);

    Vec3d focus;
    double radius = 0;  ///< Half of what the typical frame spans there.
    /// Set if the cameras stand in one ring: its axis, towards their side of the focus.
    std::optional<Vec3d> axis;
    double elevation = 0;  ///< Of that ring, in radians.
    Vec3d firstSide;       ///< The mean direction from the focus to the first few cameras.

    struct Regard {
        float inView = 0;   ///< The share of the cameras that have it in their frame.
        float central = 0;  ///< 1 in the middle of every frame, and near 0 at their edges.
    };
    [[nodiscard]] Regard regardOf(Vec3f point) const;

private:
    struct Eye {
        Pinhole frame;
        Rigid3f cameraFromWorld;
    };
    std::vector<Eye> eyes_;
};

}  // namespace maquette::object
