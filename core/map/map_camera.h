#pragma once

#include "core/geo/map_warp.h"
#include "core/map/grid.h"
#include "core/texture/scene.h"

namespace maquette::maps {

/// A photo's camera, above a sheet.
struct SheetCamera {
    texture::View view;  ///< Its lens has the photo's full size.
    Vec3f eye;           ///< On the sheet.
    float widest = 0;    ///< The squared radius beyond which distortion may fold back into the frame.

    SheetCamera() = default;
    SheetCamera(const Lensd& lens, const Rigid3d& cameraFromWorld, const MapWarp& sheetFromWorld)
        : view{lens.as<float>(), cameraFromWorld.as<float>()},
          eye(sheetFromWorld(cameraFromWorld.centre()).as<float>()) {
        constexpr double kBeyondCorners = 1.1;
        for (const int x : {0, lens.width})
            for (const int y : {0, lens.height})
                widest = maxOf(
                    widest,
                    float(kBeyondCorners * squaredNorm(lens.flatten(lens.bearing({double(x), double(y)})))));
    }

    MAQUETTE_HD bool frames(Vec3f inWorld, Vec2f& pixel) const {
        const Vec3f seen = view.cameraFromWorld * inWorld;
        if (!view.lens.faces(seen) || squaredNorm(view.lens.flatten(seen)) > widest) return false;
        pixel = view.lens.project(seen);
        return pixel.x >= 0 && pixel.y >= 0 && pixel.x <= float(view.lens.width) &&
               pixel.y <= float(view.lens.height);
    }
    template <class T>
    MAQUETTE_HD Vec2f inImage(Vec2f pixel, const ImageView<T>& image) const {
        return {pixel.x * float(image.width) / float(view.lens.width),
                pixel.y * float(image.height) / float(view.lens.height)};
    }
};

}  // namespace maquette::maps
