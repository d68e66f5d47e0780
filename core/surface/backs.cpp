#include "core/surface/backs.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/raster/raster.h"
#include "core/surface/fit.h"

namespace maquette::surface {

Buffer<Vec2f> countSides(Backend& backend, const Contour& contour, Fans fans, Span<const Evidence> evidence,
                         Span<const DepthView> views, Span<const int> droppedIn) {
    constexpr std::size_t kMostViews = 128;
    const int vertices = evidence.count(), faces = contour.faces.count();
    Buffer<Vec2f> sides(backend, vertices);
    sides.fillBytes(0);
    if (views.empty() || faces == 0) return sides;
    Buffer<DepthView> copy(backend, views.size);
    backend.copy(copy.span().data, views.data, copy.bytes());
    const std::vector<DepthView> chosen = thinned(copy.download(), kMostViews);
    Buffer<Vec3i> living(backend, faces);
    Buffer<Vec2f> blurred(backend, vertices);
    forEach(backend, faces, ListLivingFaces{contour.faces, droppedIn, living});
    for (const DepthView& view : chosen) {
        const MeshImage image =
            rasterise(backend, contour.positions, living, glanceOf(view.camera), view.cameraFromWorld);
        forEach(backend, vertices,
                CountSides{view, image.depth.view(), image.faces.view(), contour.positions, living, evidence,
                           sides});
    }
    forEach(backend, vertices, BlurSides{fans, sides, blurred});
    forEach(backend, vertices, BlurSides{fans, blurred, sides});
    return sides;
}

}  // namespace maquette::surface
