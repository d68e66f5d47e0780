#pragma once

#include "core/align/search_kernels.h"
#include "core/align/sight.h"
#include "core/align/thinning.h"

namespace maquette::align {

/// A scan fills about this many cells of the coarse grid: enough for its shape, and few enough to match all.
inline constexpr int kCoarseCells = 2200;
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

/// The places that the search matches, each with the shape around it.
struct Landmarks {
    Buffer<Landmark> places;
    Buffer<Descriptor> descriptors;
};
/// At most `most` of the points of a surface on the coarse grid, evenly spread.
[[nodiscard]] Landmarks describeSurface(Backend& backend, const Surface& coarse, float cell, int most);

/// A scan that is ready to be aligned. Its frame has the file's axes and the scan's middle as its origin.
struct Scan {
    Surface surface;  ///< On the fine grid. Empty if the scan has too few points.
    Landmarks landmarks;
    PointTree sketch;  ///< The coarse points, on the host, by which to tell what the scan touches.
    std::vector<Vec3f> sketchNormals;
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
