#pragma once

#include "core/bundle/tracks.h"

namespace maquette::bundle {

struct ShiftPoints {
    Span<Vec3d> points;
    Vec3d shift;

    MAQUETTE_HD void operator()(int point) const { points[point] += shift; }
};

struct DescribeCameras {
    Span<const Camera<double>> cameras;
    Vec3d origin;
    Span<Rigid3f> poses;

    MAQUETTE_HD void operator()(int i) const {
        poses[i] = Rigid3d{cameras[i].rotation, cameras[i].fromWorld(-origin)}.as<float>();
    }
};

/// Fills a snapshot's arrays for one point and its observations.
struct DescribePoints {
    TrackView tracks;
    Span<const Vec2d> pixels;
    Span<const std::uint32_t> original;
    Span<const Camera<double>> cameras;
    Span<const Vec3d> points;
    Vec3d origin;
    Span<Vec3f> positions;
    Span<float> errorsPx;
    Span<Vec2f> residualsPx;

    MAQUETTE_HD void operator()(int point) const {
        const int begin = tracks.pointStart[point], end = tracks.pointStart[point + 1];
        float sum = 0;
        for (int i = begin; i < end; ++i) {
            const Camera<double>& camera = cameras[tracks.cameraOf[i]];
            const Vec2f residual =
                camera.lens.residual(camera.fromWorld(points[point]), pixels[i]).as<float>();
            residualsPx[original[i]] = residual;
            sum += norm(residual);
        }
        positions[point] = (points[point] + origin).as<float>();
        errorsPx[point] = sum / float(maxOf(end - begin, 1));
    }
};

}  // namespace maquette::bundle
