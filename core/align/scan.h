#pragma once

#include "core/align/search_kernels.h"
#include "core/align/sight.h"
#include "core/align/thinning.h"

namespace maquette::align {

/// The fine grid's cells are this many times smaller than the coarse grid's.
inline constexpr float kFineCells = 4;

/// The part of preparing a scan that is done on the host.
struct ThinnedScan {
    PointTree coarse, fine;
    std::vector<float> counts;        ///< For the coarse points.
    std::vector<Vec3f> givenNormals;  ///< For the coarse points; may be empty.
    std::optional<Vec3f> viewpoint;
    Vec3d middle;
};
[[nodiscard]] ThinnedScan thinScan(ScanPoints points, float cell);

/// A scan that is ready to be aligned. Its frame has the file's axes and the scan's middle as its origin.
struct Scan {
    Surface surface;  ///< On the fine grid. Empty if the scan has too few points.
    Buffer<Landmark> landmarks;
    Buffer<Descriptor> descriptors;
    Vec3d middle;
    float radius = 0;     ///< The points' mean distance from the middle.
    float roughness = 0;  ///< Their usual distance from their neighbours' plane.
    float facingConfidence = 0;
    Sight sight;
    Buffer<float> ranges;  ///< Those of `sight`.

    [[nodiscard]] bool usable() const { return !surface.points.empty(); }
};
[[nodiscard]] Scan prepareScan(Backend& backend, const ThinnedScan& thinned, float cell);

/// Fills the surface's normals and spacings, and returns each point's roughness. `coarser` may be empty.
Buffer<float> fitNormals(Backend& backend, Surface& surface, const SurfaceView& coarser);

}  // namespace maquette::align
