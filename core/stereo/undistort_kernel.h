#pragma once

#include "core/base/mat.h"
#include "core/base/wide.h"

namespace maquette::stereo {

struct Undistort {
    ImageView<const Rgba8> photo;
    Lensf lens;
    Pinhole camera;
    Vec2f reach;  ///< Half the side of a new pixel, in the photo's pixels; 0.5 interpolates bilinearly.
    ImageView<Rgba8> result;

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels>
    MAQUETTE_HD void run(Pixels at) const {
        at.write(result, colorAlong(rayAt<IntOf<typename Pixels::Real>>(camera, at.column(), at.y)));
    }

    template <class Real>
    MAQUETTE_HD auto colorAlong(Vec3<Real> ray) const {
        const Vec2<Real> centre = pixelFor(lens, ray);
        const auto inside = centre.x >= 0 && centre.y >= 0 && centre.x <= float(photo.width) &&
                            centre.y <= float(photo.height) && isFacing(lens, ray);
        auto color = colorFrom(Vec3<Real>{}, 0);
        if (anyLane(inside)) setWhere(inside, color, average(inside, centre));
        return color;
    }

    template <class Real>
    MAQUETTE_HD auto average(MaskOf<Real> wanted, Vec2<Real> centre) const {
        using Int = IntOf<Real>;
        const Vec2<Real> low = highest(centre - reach.as<Real>(), Vec2<Real>{});
        const Vec2<Real> high =
            lowest(centre + reach.as<Real>(), Vec2<Real>{float(photo.width), float(photo.height)});
        // A lane that is past its own end adds no area.
        const auto length = [](Int at, Real from, Real to) {
            return where(Real(at) < to, minOf(Real(at + 1), to) - maxOf(Real(at), from), 0.0f);
        };
        Vec3<Real> sum;
        constexpr float kLeastOverlap = 0.01f;  // A masked pixel that is only grazed does not mask.
        MaskOf<Real> masked = false;
        for (Int row(low.y); anyLane(wanted && Real(row) < high.y); row += 1) {
            const Real height = length(row, low.y, high.y);
            for (Int column(low.x); anyLane(wanted && Real(column) < high.x); column += 1) {
                const Real area = height * length(column, low.x, high.x);
                const auto color = pixelAt(photo, column, row);
                sum += toFloats(color) * area;
                masked = masked || (alphaOf(color) == 0 && area > kLeastOverlap);
            }
        }
        return colorFrom(sum * (1 / ((high.x - low.x) * (high.y - low.y))) + Vec3<Real>{0.5f, 0.5f, 0.5f},
                         where(masked, 0, 255));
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
