#pragma once

#include "core/base/depth_map.h"
#include "core/texture/color.h"

namespace maquette {

/// Masks the pixels of a photo that a filtered depth map of it marks as sky, and a thin margin around them.
/// A mesh reaches a little beyond a skyline, and would otherwise get a bright fringe. The photo may be
/// smaller than the lens says.
void maskSky(Backend& backend, const DepthView& depth, const Lensd& lens, DeviceImage<Rgba8>& photo);

namespace texture {

struct MaskSky {
    DepthView depth;
    Lensf lens;
    float reachPx = 1;
    ImageView<Rgba8> photo;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (!(depth.depth(x, y) < 0)) return;
        const Vec2f centre = lens.project(depth.camera.ray(x, y));
        const Vec2i first = highest((centre - Vec2f{reachPx, reachPx}).as<int>(), Vec2i{});
        const Vec2i last =
            lowest((centre + Vec2f{reachPx, reachPx}).as<int>(), Vec2i{photo.width - 1, photo.height - 1});
        for (int row = first.y; row <= last.y; ++row)
            for (int column = first.x; column <= last.x; ++column) photo(column, row).a = kSkyAlpha;
    }
};

}  // namespace texture
}  // namespace maquette
