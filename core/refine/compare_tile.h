#pragma once

#include "core/raster/raster.h"
#include "core/refine/compare.h"

// The photometric energy and its derivatives, for one tile of one photo, in memory that is close at hand.
//
// A window of 5×5 pixels holds `a` from the photo and `b` from a neighbour that is warped through the mesh.
// With their ZNCC c and a trust t that grows with the variance of `a`, its energy is e / (1 + e / kOutlier),
// where e = t (1 - c). The derivative of that by a pixel's b is linear in the pixel's a and b, so a second
// box sum, over the three coefficients, gives the derivative of all 25 windows that hold the pixel.
//
// A team is whoever works on the tile: a block of threads, or one core. `each(first, last, body)` returns
// once the body has run for the whole range, and `eachWide` is the same for a body that takes `OneElement` or
// `EightElements`. `any` tells whether a test holds anywhere in a range. `add(verdicts, mask, vertex, part)`
// does `Verdict::add`, now or later.
namespace maquette::refine {

template <int Width, int Height>
class CompareTile {
public:
    static constexpr int kHalo = 4, kInnerWidth = Width - 2 * kHalo, kInnerHeight = Height - 2 * kHalo;

    template <class Team>
    MAQUETTE_HD void run(const Team& team, const ComparePhotos& job, int column, int row) {
        const Vec2i corner{column * kInnerWidth - kHalo, row * kInnerHeight - kHalo};
        const auto isCovered = [&](int i) {
            return job.reference.depths[placeOf(
                       job.reference, corner + Vec2i{kHalo + i % kInnerWidth, kHalo + i / kInnerWidth})] > 0;
        };
        if (!team.any(0, kInnerWidth * kInnerHeight, isCovered)) return;
        team.eachWide(0, kSize, [&](auto at) { load(job, corner, at); });
        team.each(0, kInnerSize, [&](int i) { slope_[i] = stiffness_[i] = energy_[i] = trust_[i] = 0; });
        for (int index = 0; index < job.neighbourCount; ++index)
            compare(team, job, job.neighbours[index], corner);
        if (job.verdicts.empty()) return;
        team.eachWide(0, kInnerWidth * kInnerHeight, [&](auto at) {
            at.first = kFirstInner + at.first / kInnerWidth * Width + at.first % kInnerWidth;
            scatter(team, job, corner, at);
        });
    }

private:
    // Passes run over flat ranges. What wraps around a row's end lands in the halo, where it is not used.
    static constexpr int kSize = Width * Height, kFirstInner = kHalo * Width + kHalo;
    static constexpr int kFirstWindow = kFirstInner / 2, kInnerSize = kSize - 2 * kFirstInner;
    static constexpr float kFewestPixels = 12;  ///< About half of a window's.
    /// Two windows of noise correlate this well fairly often.
    static constexpr float kChanceCorrelation = 0.3f;
    static constexpr float kVarianceFloor = 0.05f;  ///< Keeps the correlation of a flat window finite.
    /// The cosine of the flattest angle at which a photo is believed to see a face.
    static constexpr float kGrazing = 0.15f;
    /// A point this many pixel widths off the surface that the neighbour sees is hidden from it.
    static constexpr float kHiddenPx = 1.5f;

    template <class Bits>
    static MAQUETTE_HD RealOf<Bits> greyOf(Bits value) {
        return RealOf<Bits>(IntOf<Bits>(value)) * (1 / kLumaScale) - 128;
    }
    template <class Int>
    static MAQUETTE_HD Vec2<Int> pixelOf(Vec2i corner, Int i) {
        return {corner.x + Int(BitsOf<Int>(i) % Width), corner.y + Int(BitsOf<Int>(i) / Width)};
    }
    /// The outermost pixels have no depth, so clamping also blanks what lies outside.
    template <class Int>
    static MAQUETTE_HD Int placeOf(const DrawnView& view, Vec2<Int> pixel) {
        return clampTo(pixel.y, 0, view.camera.height - 1) * view.camera.width +
               clampTo(pixel.x, 0, view.camera.width - 1);
    }
    static MAQUETTE_HD float along(const float* values, int i, int stride) {
        return (values[i - 2 * stride] + values[i - stride]) + values[i] +
               (values[i + stride] + values[i + 2 * stride]);
    }
    /// A slanting view counts for less.
    template <class Real>
    static MAQUETTE_HD Real slantWeight(Real cosine) {
        constexpr float kRise = 2.5f;  // Full weight within 57° of the normal.
        return clampTo((cosine - kGrazing) * kRise, 0.0f, 1.0f);
    }
    template <class Elements>
    MAQUETTE_HD Vec3<typename Elements::Real> normalAt(Elements at) const {
        return {at.read(normal_[0]), at.read(normal_[1]), at.read(normal_[2])};
    }
    template <class Elements>
    MAQUETTE_HD Vec3<typename Elements::Real> pointAt(Elements at) const {
        return {at.read(point_[0]), at.read(point_[1]), at.read(depth_)};
    }

    template <class Team>
    MAQUETTE_HD void compare(const Team& team, const ComparePhotos& job, const Neighbour& other,
                             Vec2i corner) {
        const Neighbour local = other;  // A copy cannot alias the tile.
        team.eachWide(0, kSize, [&](auto at) { warp(local, at); });
        if (!team.any(kFirstInner, kSize - kFirstInner, [&](int i) { return weight_[i] > 0; })) return;
        const float bareVariance = job.bareVariance;
        const Vec2f focal{job.reference.camera.fx, job.reference.camera.fy};
        team.each(2 * Width, kSize - 2 * Width, [&](int i) { sumColumn(i); });
        team.each(kFirstWindow, kSize - kFirstWindow, [&](int i) { rate(bareVariance, i); });
        if (!job.warped.empty())
            team.each(kFirstInner, kSize - kFirstInner, [&](int i) { show(job, corner, i); });
        team.each(kFirstInner - 2, kSize - kFirstInner + 2, [&](int i) {
            sums_[0][i] = along(terms_[0], i, Width);
            sums_[1][i] = along(terms_[1], i, Width);
            sums_[2][i] = along(terms_[2], i, Width);
        });
        team.each(kFirstInner, kSize - kFirstInner, [&](int i) { derive(local.centre, focal, i); });
    }

    template <class Elements, class Real = typename Elements::Real>
    MAQUETTE_HD void load(const ComparePhotos& job, Vec2i corner, Elements at) {
        const DrawnView& view = job.reference;
        const auto pixel = pixelOf(corner, at.index());
        const IntOf<Real> place = placeOf(view, pixel);
        const Real depth = elementAt(view.depths, place);
        Vec3<Real> point, normal;
        if (anyLane(depth > 0)) {
            point = rayAt(view.camera, pixel.x, pixel.y) * depth;
            const IntOf<Real> face = where(depth > 0, elementAt(view.faces, place), 0);
            normal = view.cameraFromWorld.rotation.as<Real>() * elementAt(job.faceNormals.data, face).xyz();
        }
        const Real facing = -dot(normal, point);
        const auto faces = facing > 0 && square(facing) > square(kGrazing) * squaredNorm(point);
        at.write(own_, greyOf(elementAt(view.lumaPairs, place) & 0xffff));
        at.write(point_[0], point.x);
        at.write(point_[1], point.y);
        at.write(depth_, where(faces, point.z, 0.0f));
        setWhere(!faces, normal, {});  // Then no neighbour sees it either.
        at.write(normal_[0], normal.x);
        at.write(normal_[1], normal.y);
        at.write(normal_[2], normal.z);
    }

    template <class Elements, class Real = typename Elements::Real>
    MAQUETTE_HD void warp(const Neighbour& other, Elements at) {
        using Int = IntOf<Real>;
        const Pinhole& camera = other.view.camera;
        const Vec3<Real> point = pointAt(at), seen = other.ownFromReference.as<Real>() * point,
                         back = other.centre.as<Real>() - point;
        const Real cosine = dot(normalAt(at), back) / squareRoot(squaredNorm(back) + 1e-30f);
        const Vec2<Real> pixel = pixelFor(camera, Vec3<Real>{seen.x, seen.y, maxOf(seen.z, 1e-20f)});
        const Real u = clampTo(pixel.x - 0.5f, 0.0f, float(camera.width) - 1.01f);
        const Real v = clampTo(pixel.y - 0.5f, 0.0f, float(camera.height) - 1.01f);
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): neither is negative.
        const Real nearest = elementAt(other.view.depths, Int(v + 0.5f) * camera.width + Int(u + 0.5f));
        const auto [left, right] = twoElementsAt(other.view.lumaPairs, Int(v) * camera.width + Int(u));
        const Real s = u - Real(Int(u)), t = v - Real(Int(v));
        const Real top = greyOf(left & 0xffff) * (1 - s) + greyOf(right & 0xffff) * s;
        const Real bottom = greyOf(left >> 16) * (1 - s) + greyOf(right >> 16) * s;
        // Depth changes faster from pixel to pixel on a slanting face.
        const Real gap = magnitude(seen.z - nearest) * camera.fx * cosine;
        const Real weight = slantWeight(cosine) * where(gap < kHiddenPx * nearest, other.weight, 0.0f);
        at.write(weight_, weight);
        at.write(warped_, where(weight > 0, top * (1 - t) + bottom * t, 0.0f));
    }

    MAQUETTE_HD void sumColumn(int i) {
        float n = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
        const auto add = [&](int at) {
            const float present = weight_[at] > 0 ? 1.0f : 0.0f, own = own_[at] * present,
                        other = warped_[at];
            n += present;
            a += own;
            b += other;
            aa += own * own;
            bb += other * other;
            ab += own * other;
        };
        add(i - 2 * Width);  // A loop here would keep the caller's from being vectorised.
        add(i - Width);
        add(i);
        add(i + Width);
        add(i + 2 * Width);
        sums_[0][i] = n;
        sums_[1][i] = a;
        sums_[2][i] = b;
        sums_[3][i] = aa;
        sums_[4][i] = bb;
        sums_[5][i] = ab;
    }

    struct Window {
        float count, meanA, meanB, varianceA, varianceB, inverseSpread, correlation;
    };

    MAQUETTE_HD Window windowAt(int i) const {
        const float count = along(sums_[0], i, 1), share = 1 / maxOf(count, 1.0f);
        const float meanA = along(sums_[1], i, 1) * share, meanB = along(sums_[2], i, 1) * share;
        const float varianceA = maxOf(along(sums_[3], i, 1) * share - meanA * meanA, 0.0f) + kVarianceFloor;
        const float varianceB = maxOf(along(sums_[4], i, 1) * share - meanB * meanB, 0.0f) + kVarianceFloor;
        const float inverseSpread = 1 / std::sqrt(varianceA * varianceB);
        return {count,
                meanA,
                meanB,
                varianceA,
                varianceB,
                inverseSpread,
                (along(sums_[5], i, 1) * share - meanA * meanB) * inverseSpread};
    }

    MAQUETTE_HD void rate(float bareVariance, int i) {
        const Window window = windowAt(i);
        const float trust = window.varianceA / (window.varianceA + bareVariance);
        const float error = trust * maxOf(1 - window.correlation, 0.0f),
                    damping = 1 / (1 + error * (1 / kOutlier));
        // A window weighs as much as it has pixels, which cancels the division in its means.
        const float weight = weight_[i] * (window.count >= kFewestPixels ? 1.0f / 25 : 0.0f);
        // Bare windows that do not correlate show only noise, which would lead the surface astray.
        constexpr float kRise = 2.5f;  // Full belief from a correlation of 0.7.
        const float belief = clampTo((window.correlation - kChanceCorrelation) * kRise, trust * trust, 1.0f);
        const float byOwn = belief * weight * trust * damping * damping * window.inverseSpread;
        const float byWarped = byOwn * window.correlation * window.varianceA * window.inverseSpread;
        terms_[0][i] = byOwn;
        terms_[1][i] = byWarped;
        terms_[2][i] = byOwn * window.meanA - byWarped * window.meanB;
        windowEnergy_[i] = weight * window.count * error * damping;
        windowTrust_[i] = weight * window.count * trust;
    }

    MAQUETTE_HD void derive(Vec3f otherCentre, Vec2f focal, int i) {
        const float byOwn = along(sums_[0], i, 1), byWarped = along(sums_[1], i, 1);
        const float byGrey = byWarped * warped_[i] - byOwn * own_[i] + along(sums_[2], i, 1);
        // Lifting the face slides the warped image along the line towards the neighbour's centre.
        const Vec3f point = pointAt(OneElement{i});
        const Vec2f slide{focal.x * (otherCentre.x * point.z - point.x * otherCentre.z),
                          focal.y * (otherCentre.y * point.z - point.y * otherCentre.z)};
        const float whole = minOf(minOf(minOf(weight_[i - 1], weight_[i + 1]), weight_[i]),
                                  minOf(weight_[i - Width], weight_[i + Width]));
        const Vec2f gradient{warped_[i + 1] - warped_[i - 1], warped_[i + Width] - warped_[i - Width]};
        const float height =
            maxOf(2 * point.z * point.z * dot(normalAt(OneElement{i}), otherCentre - point), 1e-30f);
        const float greyByLift = (whole > 0 ? -dot(gradient, slide) : 0) / height;
        slope_[i - kFirstInner] += byGrey * greyByLift;
        stiffness_[i - kFirstInner] += maxOf(byOwn, byWarped) * greyByLift * greyByLift;
        energy_[i - kFirstInner] += windowEnergy_[i];
        trust_[i - kFirstInner] += windowTrust_[i];
    }

    MAQUETTE_HD void show(const ComparePhotos& job, Vec2i corner, int i) const {
        if (weight_[i] == 0 || i % Width < kHalo || i % Width >= Width - kHalo) return;
        const Vec2i pixel = pixelOf(corner, i);
        const int at = pixel.y * job.reference.camera.width + pixel.x;
        job.warped[at] = warped_[i] + 128;
        job.correlation[at] = clampTo(windowAt(i).correlation, -1.0f, 1.0f);
    }

    /// Shares what a pixel says among the corners of its face. The nearest gets its tally.
    template <class Team, class Elements, class Real = typename Elements::Real>
    MAQUETTE_HD void scatter(const Team& team, const ComparePhotos& job, Vec2i corner, Elements at) const {
        using Int = IntOf<Real>;
        const Elements inner{at.first - kFirstInner};
        const auto counts = inner.read(trust_) > 0;
        if (!anyLane(counts)) return;
        const DrawnView& view = job.reference;
        const Int index = where(counts, elementAt(view.faces, placeOf(view, pixelOf(corner, at.index()))), 0);
        const Vec3<Int> face = elementAt(job.faces.data, index);
        const Vec3<Real> normal = elementAt(job.faceNormals.data, index).xyz(), point = pointAt(at);
        const auto seen = [&](Int vertex) {
            return view.cameraFromWorld.as<Real>() * elementAt(job.positions.data, vertex);
        };
        const Vec3<Real> shares = lowest(
            highest(barycentricAlong(seen(face.x), seen(face.y), seen(face.z), point, point), {}), {1, 1, 1});
        const Vec3<Real> trust = shares * inner.read(trust_);
        const auto give = [&](Int vertex, Real share, MaskOf<Real> isNearest) {
            const Real lift = dot(elementAt(job.vertexNormals.data, vertex), normal) *
                              fieldAt(job.traits.data, vertex, &Trait::pixel);
            team.add(
                job.verdicts, counts, vertex,
                Vec4<Real>{share * inner.read(slope_) * lift, share * inner.read(stiffness_) * lift * lift,
                           where(isNearest, trust.x + trust.y + trust.z, 0.0f),
                           where(isNearest, inner.read(energy_), 0.0f)});
        };
        const auto first = trust.x > maxOf(trust.y, trust.z);
        give(face.x, shares.x, first);
        give(face.y, shares.y, !first && trust.y > trust.z);
        give(face.z, shares.z, !first && trust.y <= trust.z);
    }

    // Of the photo; the point and the normal are in its camera's frame.
    alignas(32) float own_[kSize], point_[2][kSize], depth_[kSize], normal_[3][kSize];
    // Of the current neighbour.
    float warped_[kSize], weight_[kSize], sums_[6][kSize], terms_[3][kSize], windowEnergy_[kSize],
        windowTrust_[kSize];
    // Over all neighbours, from `kFirstInner` on.
    float slope_[kInnerSize], stiffness_[kInnerSize], energy_[kInnerSize], trust_[kInnerSize];
};

}  // namespace maquette::refine
