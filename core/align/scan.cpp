#include "core/align/scan.h"

#include "core/align/facing.h"
#include "core/align/normal_kernels.h"
#include "core/base/launch.h"
#include "core/base/statistics.h"

namespace maquette::align {
namespace {

/// A texel is about two cells wide in the middle of the scan.
void addSight(Backend& backend, Scan& scan, const std::vector<Vec3f>& points, Vec3f eye, float cell) {
    constexpr float kFewestTexels = 16, kMostTexels = 256;
    scan.sight = {eye, int(clampTo(maxOf(norm(eye), scan.radius) / cell, kFewestTexels, kMostTexels))};
    std::vector<float> ranges(6 * square(std::size_t(scan.sight.size)));
    for (const Vec3f point : points) {
        float& range = ranges[scan.sight.texelOf(point)];
        range = range > 0 ? minOf(range, norm(point - eye)) : norm(point - eye);
    }
    scan.ranges = Buffer<float>(backend, ranges);
    scan.sight.ranges = scan.ranges.span();
}

}  // namespace

ThinnedScan thinScan(ScanPoints points, float cell) {
    if (!(cell > 0)) return {.middle = points.middle};
    dropStrays(points, cell);
    const Thinned coarse = thin(points.positions, points.normals, cell);
    ThinnedScan scan{.coarse = PointTree(coarse.positions),
                     .fine = PointTree(thin(points.positions, {}, cell / kFineCells).positions),
                     .viewpoint = points.viewpoint,
                     .middle = points.middle};
    scan.counts = scan.coarse.inOrder(coarse.counts);
    scan.givenNormals = scan.coarse.inOrder(coarse.normals);
    return scan;
}

Buffer<float> fitNormals(Backend& backend, Surface& surface, const SurfaceView& coarser) {
    Buffer<float> roughness(backend, surface.points.size());
    forEach(backend, surface.points.count(),
            FitNormals{surface.view().tree, coarser, surface.normals, surface.spacings, roughness});
    return roughness;
}

Landmarks describeSurface(Backend& backend, const Surface& coarse, float cell, int most) {
    const int stride = ceilDiv(coarse.points.count(), most), count = ceilDiv(coarse.points.count(), stride);
    Landmarks landmarks{Buffer<Landmark>(backend, count), Buffer<Descriptor>(backend, count)};
    forEach(backend, count, Describe{coarse.view(), cell, stride, landmarks.places, landmarks.descriptors});
    return landmarks;
}

Scan prepareScan(Backend& backend, const ThinnedScan& thinned, float cell) {
    constexpr int kFewestCells = 30, kMostLandmarks = 8000;
    Scan scan{.middle = thinned.middle};
    const int cells = int(thinned.coarse.points.size());
    if (cells < kFewestCells) return scan;
    for (const Vec3f point : thinned.coarse.points) scan.radius += norm(point) / float(cells);

    Surface coarse(backend, thinned.coarse);
    fitNormals(backend, coarse, {});
    std::vector<Vec3f> normals = coarse.normals.download();
    const Facing facing = chooseSides(backend,
                                      {thinned.coarse, thinned.counts, thinned.givenNormals,
                                       thinned.viewpoint, -thinned.middle.as<float>()},
                                      normals);
    coarse.normals.upload(normals);
    scan.sketch = thinned.coarse;
    scan.sketchNormals = normals;
    scan.facingConfidence = facing.confidence;
    if (facing.sensor) addSight(backend, scan, thinned.fine.points, *facing.sensor, cell);

    scan.surface = Surface(backend, thinned.fine);
    scan.roughness = median(fitNormals(backend, scan.surface, coarse.view()).download());

    scan.landmarks = describeSurface(backend, coarse, cell, kMostLandmarks);
    return scan;
}

}  // namespace maquette::align
