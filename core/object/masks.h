#pragma once

#include "core/base/image.h"
#include "core/base/sparse_model.h"
#include "core/object/object.h"

namespace maquette::object {

/// A small image of a camera's frame, 0 where the object is not or is hidden by a neighbour. It follows the
/// object's convex outline at a distance, since a rough model lacks what is thin or bare. `corners` are those
/// of `cornersOf`.
[[nodiscard]] Image<std::uint8_t> maskOf(const std::vector<Vec3f>& corners, const FoundObject& object,
                                         const Lensd& lens, const Rigid3d& cameraFromWorld);
/// A few hundred of the points, which have nearly the same convex hull.
[[nodiscard]] std::vector<Vec3f> cornersOf(const std::vector<Vec3f>& points);

/// The least distance of the points in each pixel of a small image of the frame; infinite where there is
/// none.
class Silhouette {
public:
    /// Each point covers `cell` around it.
    Silhouette(const std::vector<Vec3f>& points, float cell, const Lensd& lens,
               const Rigid3d& cameraFromWorld);

    /// Whether a pixel of the photo itself lies well within the outline.
    [[nodiscard]] bool holds(Vec2f pixel) const;
    [[nodiscard]] const Image<float>& distances() const { return distances_; }

private:
    Lensf lens_;  ///< For the small image.
    float shrink_;
    Image<float> distances_;
};

}  // namespace maquette::object
