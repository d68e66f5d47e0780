#include "core/map/drawing.h"

#include "core/base/color.h"
#include "core/base/parallel.h"
#include "core/map/map_camera.h"

namespace maquette {

Rgba8 colorOfHeight(float share) {
    constexpr Vec3f kStops[] = {
        {78, 138, 128}, {128, 176, 122}, {214, 208, 142}, {204, 156, 108}, {244, 236, 228}};
    const float at = minOf(maxOf(0.0f, share), 1.0f) * 4;
    const int stop = minOf(int(at), 3);
    return toBytes(kStops[stop] + (kStops[stop + 1] - kStops[stop]) * (at - float(stop)));
}

Image<Rgba8> hillShaded(const Image<float>& heights, double cell, Vec2f range) {
    constexpr Vec3f kLight{-0.5f, 0.5f, 0.707f};
    constexpr float kAmbient = 0.35f, kDirect = 0.85f;
    Image<Rgba8> picture(heights.width, heights.height, {0, 0, 0, 0});
    parallelFor(heights.height, [&](std::size_t row) {
        for (int x = 0, y = int(row); x < heights.width; ++x) {
            const float own = heights(x, y);
            if (std::isnan(own)) continue;
            const auto at = [&](int dx, int dy) {
                const float height = heights.view().clamped(x + dx, y + dy);
                return std::isnan(height) ? own : height;
            };
            const Vec3f normal =
                normalized(Vec3f{at(-1, 0) - at(1, 0), at(0, 1) - at(0, -1), float(2 * cell)});
            const Vec3f tint = toFloats(colorOfHeight((own - range.x) / (range.y - range.x)));
            picture(x, y) = toBytes(tint * (kAmbient + kDirect * maxOf(dot(normal, kLight), 0.0f)));
        }
    });
    return picture;
}

Image<Rgba8> onBackground(Image<Rgba8> picture, Rgba8 background) {
    for (Rgba8& pixel : picture.pixels)
        if (pixel.a == 0) pixel = background;
    return picture;
}

Image<int> overlapOf(const SparseModel& cameras, const MapSheet& sheet, const RasterGrid& grid,
                     const Image<float>& heights, float mostLean) {
    std::vector<maps::SheetCamera> frames;
    for (const PhotoPose& photo : cameras.photos)
        if (photo.placed)
            frames.emplace_back(cameras.lenses[photo.lens], photo.cameraFromWorld, sheet.sheetFromWorld);
    Image<int> counts(grid.width, grid.height);
    parallelFor(grid.height, [&](std::size_t row) {
        for (int x = 0, y = int(row); x < grid.width; ++x) {
            if (std::isnan(heights(x, y))) continue;
            const Vec2d place = grid.placeOf({x + 0.5, y + 0.5});
            const Vec3f inWorld = sheet.worldFromSheet({place.x, place.y, heights(x, y)}).as<float>();
            for (const maps::SheetCamera& camera : frames) {
                const Vec3f ray = camera.eye - Vec3f{float(place.x), float(place.y), heights(x, y)};
                if (Vec2f pixel; square(ray.x) + square(ray.y) <= square(mostLean * ray.z) &&
                                 camera.frames(inWorld, pixel))
                    ++counts(x, y);
            }
        }
    });
    return counts;
}

}  // namespace maquette
