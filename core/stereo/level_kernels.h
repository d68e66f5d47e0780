#pragma once

#include "core/base/sums.h"
#include "core/stereo/plane.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/texel.h"
#include "core/stereo/unroll.h"

// The kernels that start and end the work on one scale.
namespace maquette::stereo {

/// Starts the coarsest scale from planes that face the camera.
struct StartFromSeeds {
    ImageView<const Texel> texels;
    ImageView<const float> inverseDepths;
    ImageView<Estimate> estimates;

    MAQUETTE_HD void operator()(int x, int y) const {
        estimates(x, y) = {.plane = {texels(x, y) == 0 ? 0 : inverseDepths(x, y)}};
    }
};

/// Starts a scale from the one above. Of the four nearest coarse pixels the likest in colour leads, which
/// keeps edges in place, and those on the same surface are blended in.
struct StartFromCoarser {
    StereoView coarse;
    ImageView<const Texel> coarseTexels, texels;
    float fallbackInverseDepth;
    ImageView<Estimate> estimates;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Texel texel = texels(x, y);
        if (texel == 0) {
            estimates(x, y) = {};
            return;
        }
        Estimate result{.plane = {fallbackInverseDepth}};
        float inverseDepths[4], leastDistance = 1e9f;
        MAQUETTE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const int column = clampTo(x / 2 + (i & 1) * (2 * (x & 1) - 1), 0, coarse.depth.width - 1);
            const int row = clampTo(y / 2 + (i >> 1) * (2 * (y & 1) - 1), 0, coarse.depth.height - 1);
            const float depth = coarse.depth(column, row);
            inverseDepths[i] = 0;
            if (depth == 0) continue;
            const PixelDetail detail = coarse.details(column, row);
            const Plane parent =
                Plane::through(coarse.camera, coarse.camera.ray(column, row), 1 / depth, detail.normal());
            const Plane plane = Plane{parent.inverseDepth, parent.slopeX / 2, parent.slopeY / 2}.movedBy(
                float(x - 2 * column) - 0.5f, float(y - 2 * row) - 0.5f);
            inverseDepths[i] = plane.inverseDepth;
            const float distance = colorDistance(texel, coarseTexels(column, row)) + (i == 0 ? 0.0f : 3.0f);
            if (distance >= leastDistance || plane.inverseDepth <= 0) continue;
            leastDistance = distance;
            result = {plane, detail.measured() ? 0.3f : 1,
                      detail.measured() ? 2 * detail.spreadPx() : kUnmeasuredPx, detail.views};
        }
        result.plane.inverseDepth = blend(inverseDepths, result.plane.inverseDepth);
        estimates(x, y) = result;
    }

    MAQUETTE_HD float blend(const float (&inverseDepths)[4], float leader) const {
        const float tolerance = 2 * leader / coarse.camera.fx;
        float sum = 0, total = 1e-3f;
        MAQUETTE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const float gap = inverseDepths[i] - leader;
            const float weight = std::abs(gap) > tolerance ? 0.0f : (i == 0 ? 9.0f : (i == 3 ? 1.0f : 3.0f));
            sum += weight * gap;
            total += weight;
        }
        return leader + sum / total;
    }
};

/// Ends a scale. A window that reaches over a silhouette gives the sky beside it the depth of the edge, so a
/// pixel loses its standing when the pixels around it that share its colour have none.
struct FinishLevel {
    Pinhole camera;
    ImageView<const Texel> texels;
    ImageView<const Estimate> estimates;
    float erodeShare;
    ImageView<float> depth;
    ImageView<PixelDetail> details;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Estimate estimate = estimates(x, y);
        PixelDetail detail;
        if (estimate.plane.inverseDepth > 0) {
            detail.setNormal(estimate.plane.normal(camera, camera.ray(x, y)));
            detail.views = std::uint8_t(estimate.views);
            if (measured(estimate) && !bordersOnBackground(x, y)) detail.setSpreadPx(estimate.spreadPx);
        }
        depth(x, y) = estimate.plane.inverseDepth > 0 ? 1 / estimate.plane.inverseDepth : 0;
        details(x, y) = detail;
    }

    static MAQUETTE_HD bool measured(const Estimate& estimate) { return estimate.spreadPx < 3.9f; }

    /// Counts the pixels that pass a test, in two squares around a pixel.
    template <class Test>
    MAQUETTE_HD int countAround(int x, int y, const Test& test) const {
        int count = 0;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < 18; ++i) {
            const int reach = i < 9 ? 2 : 4;
            const int column = x + (i % 3 - 1) * reach, row = y + (i / 3 % 3 - 1) * reach;
            count += texels.contains(column, row) && test(column, row) ? 1 : 0;
        }
        return count;
    }

    MAQUETTE_HD bool bordersOnBackground(int x, int y) const {
        const auto alike = [&](int column, int row) {
            return colorDistance(texels(x, y), texels(column, row)) <= 6;
        };
        const int unmeasured = countAround(x, y, [&](int column, int row) {
            return !measured(estimates(column, row)) && alike(column, row);
        });
        return unmeasured >= 3 && float(unmeasured) >= erodeShare * float(countAround(x, y, alike));
    }
};

/// Fills a snapshot's arrays.
struct ShowEstimates {
    Pinhole camera;
    ImageView<const Estimate> estimates;
    Span<float> depth, cost;
    Span<Vec3f> normals;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Estimate estimate = estimates(x, y);
        const bool known = estimate.plane.inverseDepth > 0;
        const int index = y * camera.width + x;
        depth[index] = known ? 1 / estimate.plane.inverseDepth : 0;
        cost[index] = estimate.cost;
        normals[index] = known ? estimate.plane.normal(camera, camera.ray(x, y)) : Vec3f{};
    }
};

/// Adds up the cost, the pixels that are not masked, and those that are measured.
struct SumEstimates {
    using Sum = Sums<float, 3>;
    Span<const Estimate> estimates;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        if (estimates[i].plane.inverseDepth <= 0) return;
        sum[0] += estimates[i].cost;
        sum[1] += 1;
        sum[2] += FinishLevel::measured(estimates[i]) ? 1.0f : 0.0f;
    }
};

}  // namespace maquette::stereo
