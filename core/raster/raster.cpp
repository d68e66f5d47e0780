#include "core/raster/raster.h"

#include "core/base/wide_memory.h"
#include "core/raster/strips.h"

namespace maquette {

MeshImage rasterise(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces,
                    const Pinhole& camera, const Rigid3f& cameraFromWorld) {
    Buffer<raster::ScreenVertex> vertices(backend, positions.size);
    forEachWide(backend, positions.count(),
                raster::ProjectVertices{positions, camera, cameraFromWorld, vertices});
    MeshImage image{{camera, cameraFromWorld, {backend, camera.width, camera.height}},
                    {backend, camera.width, camera.height}};
    const bool onCpu = backend.kind() == BackendKind::Cpu;
    if (onCpu && cpuHasAvx2() && camera.width >= kWideLanes) {
        raster::drawInStrips(backend, vertices, positions, faces, image);
        return image;
    }
    DeviceImage<Atomic64> cells(backend, camera.width, camera.height);
    cells.pixels.fillBytes(0xff);
    const raster::DepthBuffer target{cells.view()};
    Buffer<int> large(backend, faces.size + 1);
    backend.fill(large.span().data, 0, sizeof(int));
    forEach(backend, faces.count(), raster::DrawSmallFaces{vertices, faces, target, large});
    const int teams = onCpu ? 64 : 4096, lanes = onCpu ? 1 : 32;
    forEach(backend, teams * lanes,
            raster::DrawLargeFaces{vertices, positions, faces, large, camera, cameraFromWorld, teams, lanes,
                                   target});
    forEach(backend, cells.pixels.count(),
            raster::UnpackPixels{cells.pixels, image.depth.depth.pixels, image.faces.pixels});
    return image;
}

DeviceImage<Vec3f> barycentricMap(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces,
                                  const MeshImage& image) {
    DeviceImage<Vec3f> weights(backend, image.faces.width, image.faces.height);
    forEachPixel(
        backend, weights.width, weights.height,
        raster::WeighCorners{positions, faces, image.depth.view(), image.faces.view(), weights.view()});
    return weights;
}

}  // namespace maquette
