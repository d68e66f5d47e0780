#include "core/surface/backs.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/raster/raster.h"
#include "core/surface/fit.h"

namespace maquette::surface {

void dropBacks(Backend& backend, const Contour& contour, Fans fans, Span<const Evidence> evidence,
               Span<const DepthView> views, Span<int> droppedIn) {
    constexpr std::size_t kMostViews = 128;
    if (views.empty() || contour.faces.empty()) return;
    Buffer<DepthView> copy(backend, views.size);
    backend.copy(copy.span().data, views.data, copy.bytes());
    const std::vector<DepthView> chosen = thinned(copy.download(), kMostViews);
    const int vertices = evidence.count(), faces = contour.faces.count();
    Buffer<Vec3i> living(backend, faces);
    Buffer<Vec2f> sides(backend, vertices), blurred(backend, vertices);
    forEach(backend, faces, ListLivingFaces{contour.faces, droppedIn, living});
    sides.fillBytes(0);
    for (const DepthView& view : chosen) {
        const MeshImage image =
            rasterise(backend, contour.positions, living, glanceOf(view.camera), view.cameraFromWorld);
        forEach(backend, vertices,
                CountSides{view, image.depth.view(), image.faces.view(), contour.positions, living, evidence,
                           sides});
    }
    forEach(backend, vertices, BlurSides{fans, sides, blurred});
    forEach(backend, vertices, BlurSides{fans, blurred, sides});
    forEach(backend, faces, DropBackFaces{contour.faces, evidence, sides, droppedIn});
}

}  // namespace maquette::surface
