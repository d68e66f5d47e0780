#pragma once

#include "core/base/depth_map.h"
#include "core/base/finding.h"
#include "core/base/geometry.h"
#include "core/base/sums.h"

namespace maquette {

/// How a mesh looks to some of the cameras, beside their depth maps. Numbers of pixels; sky is left out.
struct SurfaceFit {
    int pixels = 0, covered = 0;
    int measured = 0, measuredAndCovered = 0;
    int hidden = 0;  ///< The mesh lies well in front of what was measured.
};

inline constexpr std::size_t kFitViews = 12;

[[nodiscard]] SurfaceFit surfaceFitOf(Backend& backend, const DeviceMesh& mesh,
                                      const std::vector<DepthView>& views);

/// `surface_coverage` and `surface_misfit`. A mesh that `isCut` by the user is not expected to cover much.
[[nodiscard]] std::vector<Finding> findingsOf(const SurfaceFit& fit, bool isCut);

namespace surface {

inline constexpr int kGlanceSide = 320;
/// The camera at a size that is quick to draw, and enough to tell which part of a mesh it sees.
[[nodiscard]] Pinhole glanceOf(const Pinhole& camera, int longestSide = kGlanceSide);

struct SumFit {
    /// Of the depth: well beyond the noise of any depth that is kept.
    static constexpr float kTolerance = 0.05f;
    enum { Pixels, Covered, Measured, MeasuredAndCovered, Hidden, Count };
    using Sum = Sums<int, Count>;
    DepthView measured, drawn;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const int x = i % drawn.depth.width, y = i / drawn.depth.width;
        const Vec2f at = measured.camera.project(drawn.camera.ray(x, y));
        const float depth = measured.depth.clamped(int(at.x), int(at.y)), own = drawn.depth(x, y);
        if (depth < 0) return;
        sum[Pixels] += 1;
        sum[Covered] += own > 0 ? 1 : 0;
        sum[Measured] += depth > 0 ? 1 : 0;
        sum[MeasuredAndCovered] += depth > 0 && own > 0 ? 1 : 0;
        sum[Hidden] += own > 0 && own < depth * (1 - kTolerance) ? 1 : 0;
    }
};

}  // namespace surface
}  // namespace maquette
