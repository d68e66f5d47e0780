#include "core/refine/photo.h"

#include "core/base/wide_memory.h"
#include "core/raster/raster.h"

namespace maquette {

RefinePhoto makeRefinePhoto(Backend& backend, const DeviceImage<Rgba8>& undistorted, const Pinhole& camera,
                            const Rigid3f& cameraFromWorld, int index) {
    DeviceImage<std::uint16_t> values(backend, camera.width, camera.height);
    forEach(backend, values.pixels.count(), refine::MakeLuma{undistorted.pixels, values.pixels});
    return {camera, cameraFromWorld, KeptImage(std::move(values)), index};
}

namespace refine {

RefinePhoto halved(Backend& backend, const RefinePhoto& photo) {
    const Pinhole& fine = photo.camera;
    const Pinhole camera{fine.fx / 2,
                         fine.fy / 2,
                         fine.cx / 2,
                         fine.cy / 2,
                         maxOf(fine.width / 2, 2),
                         maxOf(fine.height / 2, 2)};
    DeviceImage<std::uint16_t> half(backend, camera.width, camera.height);
    forEachPixel(backend, camera.width, camera.height, HalveLuma{photo.luma.get()->view(), half.view()});
    return {camera, photo.cameraFromWorld, KeptImage(std::move(half)), photo.index};
}

DrawnPhoto draw(Backend& backend, const RefinePhoto& photo, Span<const Vec3f> positions,
                Span<const Vec3i> faces) {
    const Pinhole& camera = photo.camera;
    MeshImage image = rasterise(backend, positions, faces, camera, photo.cameraFromWorld);
    DrawnPhoto drawn{{camera, photo.cameraFromWorld, {backend, camera.width, camera.height}},
                     std::move(image.faces),
                     {backend, camera.width, camera.height}};
    forEachPixelWide(backend, camera.width, camera.height,
                     KeepClearPixels{photo.luma.get()->view(), image.depth.depth.view(), camera.fx,
                                     drawn.depth.depth.view(), drawn.lumaPairs.view()});
    return drawn;
}

}  // namespace refine
}  // namespace maquette
