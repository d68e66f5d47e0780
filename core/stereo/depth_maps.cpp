#include "core/stereo/depth_maps.h"

#include "core/base/resample.h"

namespace maquette {

DepthMap thinned(Backend& backend, const DepthMap& map, int step) {
    const Pinhole& full = map.camera;
    const auto moved = [step](float centre) { return (centre - 0.5f) / float(step) + 0.5f; };
    const Pinhole camera{full.fx / float(step), full.fy / float(step),     moved(full.cx),
                         moved(full.cy),        ceilDiv(full.width, step), ceilDiv(full.height, step)};
    const ImageView<const float> all = map.depth.view();
    DepthMap result{camera, map.cameraFromWorld, {backend, camera.width, camera.height}};
    resizeByArea(backend,
                 ImageView<const float>{all.data, camera.width, camera.height, step * all.rowPitch, step},
                 result.depth.view());
    return result;
}

void transform(DepthMap& map, const Similarity& newFromOld) {
    map.cameraFromWorld = movedCamera(map.cameraFromWorld.as<double>(), newFromOld).as<float>();
    if (newFromOld.scale == 1) return;
    Image<float> depth = map.depth.download();
    for (float& value : depth.pixels) value *= float(newFromOld.scale);
    map.depth = {*map.depth.pixels.backend(), depth};
}

}  // namespace maquette
