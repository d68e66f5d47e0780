#pragma once

#include "core/base/image_view.h"
#include "core/base/lens.h"
#include "core/base/mat.h"

namespace maquette::stereo {

struct Undistort {
    ImageView<const Rgba8> photo;
    Lensf lens;
    Pinhole camera;
    Vec2f reach;  ///< Half the side of a new pixel, in the photo's pixels; 0.5 interpolates bilinearly.
    ImageView<Rgba8> result;

    MAQUETTE_HD void operator()(int x, int y) const { result(x, y) = colorAlong(camera.ray(x, y)); }

    MAQUETTE_HD Rgba8 colorAlong(Vec3f ray) const {
        const Vec2f centre = lens.project(ray);
        const bool inside = centre.x >= 0 && centre.y >= 0 && centre.x <= float(photo.width) &&
                            centre.y <= float(photo.height);
        return inside && lens.faces(ray) ? average(centre) : Rgba8{0, 0, 0, 0};
    }

    MAQUETTE_HD Rgba8 average(Vec2f centre) const {
        const Vec2f low = highest(centre - reach, Vec2f{});
        const Vec2f high = lowest(centre + reach, Vec2f{float(photo.width), float(photo.height)});
        Vec3f sum;
        bool masked = false;
        for (int row = int(low.y); float(row) < high.y; ++row) {
            const float height = minOf(float(row + 1), high.y) - maxOf(float(row), low.y);
            for (int column = int(low.x); float(column) < high.x; ++column) {
                const float area = height * (minOf(float(column + 1), high.x) - maxOf(float(column), low.x));
                const Rgba8 color = photo(column, row);
                sum += Vec3f{float(color.r), float(color.g), float(color.b)} * area;
                masked |= color.a == 0 && area > 0.01f;
            }
        }
        const Vec3f mean = sum * (1 / ((high.x - low.x) * (high.y - low.y))) + Vec3f{0.5f, 0.5f, 0.5f};
        return {std::uint8_t(mean.x), std::uint8_t(mean.y), std::uint8_t(mean.z),
                std::uint8_t(masked ? 0 : 255)};
    }
};

/// The same for a camera that is turned against the photo's.
struct CutOut {
    Undistort sampler;
    Mat3f photoFromView;

    MAQUETTE_HD void operator()(int x, int y) const {
        sampler.result(x, y) = sampler.colorAlong(photoFromView * sampler.camera.ray(x, y));
    }
};

}  // namespace maquette::stereo
