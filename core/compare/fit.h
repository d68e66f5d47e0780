#pragma once

#include "core/base/geometry.h"
#include "core/base/rigid.h"
#include "core/proximity/shape_tree.h"

// Lays a subject on a reference. Poses are between their `positions`.
namespace maquette::compare {

/// ICP from points to the reference's surface. Its robust scale narrows to what most of the points show, so a
/// dent or a part that the reference lacks does not pull.
class SurfaceIcp {
public:
    /// The tree must outlive it.
    SurfaceIcp(Backend& backend, const proximity::ShapeTree& reference, std::vector<Vec3f> samples,
               const Rigid3d& start);

    void iterate();
    [[nodiscard]] bool isSettled() const { return isSettled_; }
    [[nodiscard]] const Rigid3d& pose() const { return pose_; }
    /// The mean distance before the last move, with far points counted as a small share of the size.
    [[nodiscard]] double misfit() const { return misfit_; }

private:
    Backend& backend_;
    const proximity::ShapeTree& reference_;
    std::vector<Vec3f> samples_;
    Vec3f middle_;
    float radius_, scale_ = 0;
    Rigid3d pose_;
    double misfit_ = 0;
    bool isSettled_ = false;
};

/// The pose that fits best after some rounds of ICP: from where the subject lies, from middle on middle, or
/// from the guesses of the search for range scans. Both are given as even samples.
[[nodiscard]] Rigid3d bestStart(Backend& backend, const proximity::ShapeTree& tree, const Geometry& subject,
                                const Geometry& reference, const Rigid3d& asItLies);

}  // namespace maquette::compare
