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

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD void run(Pixels at) const {
        using Int = IntOf<Real>;
        constexpr float kFartherPixel = 3;  // In grey levels: the nearest wins a near tie.
        // Until it is tried: low enough for its neighbours to take it up.
        constexpr float kMeasuredCost = 0.3f;
        const BitsOf<Real> texel = at.read(texels);
        if (allLanes(texel == 0)) return at.write(estimates, {});
        const Int x = at.column(), y = at.y;
        EstimateOf<Real> result{.plane = {fallbackInverseDepth}};
        Real inverseDepths[4], leastDistance = 1e9f;
        MAQUETTE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const Int column = clampTo((x >> 1) + (i & 1) * (2 * (x & 1) - 1), 0, coarse.depth.width - 1);
            const Int row = clampTo((y >> 1) + (i >> 1) * (2 * (y & 1) - 1), 0, coarse.depth.height - 1);
            const Real depth = pixelAt(coarse.depth, column, row);
            inverseDepths[i] = 0;
            if (allLanes(depth == 0)) continue;
            const auto detail = unpackedDetail(pixelAt(coarse.details, column, row));
            const auto parent = PlaneOf<Real>::through(coarse.camera, rayAt(coarse.camera, column, row),
                                                       1 / depth, detail.normal());
            const auto plane =
                PlaneOf<Real>{parent.inverseDepth, parent.slopeX / 2, parent.slopeY / 2}.movedBy(
                    Real(x - 2 * column) - 0.5f, Real(y - 2 * row) - 0.5f);
            setWhere(depth != 0, inverseDepths[i], plane.inverseDepth);
            const Real distance =
                colorDistance(texel, pixelAt(coarseTexels, column, row)) + (i == 0 ? 0.0f : kFartherPixel);
            const auto leads = distance < leastDistance && inverseDepths[i] > 0;
            setWhere(leads, leastDistance, distance);
            setWhere(leads, result,
                     {plane, where(detail.measured(), kMeasuredCost, 1.0f),
                      where(detail.measured(), 2 * detail.spreadPx(), Real(kUnmeasuredPx)),
                      BitsOf<Real>(detail.views)});
        }
        result.plane.inverseDepth = blend(inverseDepths, result.plane.inverseDepth);
        setWhere(texel == 0, result, {});
        at.write(estimates, result);
    }

    template <class Real>
    MAQUETTE_HD Real blend(const Real (&inverseDepths)[4], Real leader) const {
        const Real tolerance = 2 * leader / coarse.camera.fx;
        Real sum = 0, total = 1e-3f;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < 4; ++i) {
            const Real gap = inverseDepths[i] - leader;
            const Real weight =
                where(magnitude(gap) > tolerance, 0.0f, i == 0 ? 9.0f : (i == 3 ? 1.0f : 3.0f));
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

    MAQUETTE_HD void operator()(int x, int y) const { run(OnePixel{x, y}); }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD void run(Pixels at) const {
        using Detail = DetailIn<Real>;
        const EstimateOf<Real> estimate = at.read(estimates);
        const auto known = estimate.plane.inverseDepth > 0;
        Detail detail;
        if (anyLane(known)) {
            detail.setNormal(estimate.plane.normal(camera, rayAt<IntOf<Real>>(camera, at.column(), at.y)));
            detail.views = decltype(detail.views)(estimate.views);
            if (anyLane(measured(estimate))) {
                detail.setSpreadPx(estimate.spreadPx);
                setWhere(!measured(estimate) || bordersOnBackground(at), detail.spread, Detail{}.spread);
            }
            setWhere(!known, detail, {});
        }
        at.write(depth, where(known, 1 / estimate.plane.inverseDepth, 0.0f));
        at.write(details, packedDetail(detail));
    }

    template <class Real>
    static MAQUETTE_HD MaskOf<Real> measured(const EstimateOf<Real>& estimate) {
        constexpr float kWidestPx = 3.9f;  // About the most that a `PixelDetail` can hold.
        return estimate.spreadPx < kWidestPx;
    }

    /// Adds up `countAt(dx, dy)` over two squares around a pixel.
    template <class Count>
    static MAQUETTE_HD auto countAround(const Count& countAt) {
        decltype(countAt(0, 0)) count = 0;
        MAQUETTE_UNROLL
        for (int i = 0; i < 18; ++i) {
            const int reach = i < 9 ? 2 : 4;
            count += countAt((i % 3 - 1) * reach, (i / 3 % 3 - 1) * reach);
        }
        return count;
    }

    template <class Pixels, class Real = typename Pixels::Real>
    MAQUETTE_HD MaskOf<Real> bordersOnBackground(Pixels at) const {
        constexpr float kSameColor = 6;  // In grey levels.
        constexpr int kFewest = 3;       // One or two may have failed by chance.
        const auto alike = [&](int dx, int dy) {
            return oneWhere(at.isIn(texels, dx, dy) &&
                            colorDistance(at.read(texels), at.readBeside(texels, dx, dy)) <= kSameColor);
        };
        const IntOf<Real> unmeasured = countAround([&](int dx, int dy) {
            const auto lacks = !measured(at.readBeside(estimates, dx, dy));
            return anyLane(lacks) ? where(lacks, alike(dx, dy), 0) : IntOf<Real>(0);
        });
        if (allLanes(unmeasured < kFewest)) return false;
        return unmeasured >= kFewest && Real(unmeasured) >= erodeShare * Real(countAround(alike));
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
