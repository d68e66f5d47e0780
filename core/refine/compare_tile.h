#pragma once

#include <bit>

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
// once the body has run for the whole range, `eachSlowly` is the same for bodies that branch, and `any` tells
// whether a test holds anywhere in it.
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
        team.eachSlowly(0, kSize, [&](int i) { load(job, corner, i); });
        team.each(0, kInnerSize, [&](int i) { slope_[i] = stiffness_[i] = energy_[i] = trust_[i] = 0; });
        for (int index = 0; index < job.neighbourCount; ++index)
            compare(team, job, job.neighbours[index], corner);
        if (job.verdicts.empty()) return;
        constexpr int kRuns = kInnerWidth / Team::kRunLength;
        static_assert(kInnerWidth % Team::kRunLength == 0);
        team.eachSlowly(0, kRuns * kInnerHeight, [&](int task) {
            const int first = kFirstInner + task / kRuns * Width + task % kRuns * Team::kRunLength;
            scatter(job, corner, first, first + Team::kRunLength);
        });
    }

private:
    // Passes run over flat ranges. What wraps around a row's end lands in the halo, where it is not used.
    static constexpr int kSize = Width * Height, kFirstInner = kHalo * Width + kHalo;
    static constexpr int kFirstWindow = kFirstInner / 2, kInnerSize = kSize - 2 * kFirstInner;
    static constexpr float kFewestPixels = 12;
    /// Two windows of noise correlate this well fairly often.
    static constexpr float kChanceCorrelation = 0.3f;
    static constexpr float kVarianceFloor = 0.05f;
    /// The cosine of the flattest angle at which a photo is believed to see a face.
    static constexpr float kGrazing = 0.15f;
    /// A point this many pixel widths off the surface that the neighbour sees is hidden from it.
    static constexpr float kHiddenPx = 1.5f;

    static MAQUETTE_HD float greyOf(std::uint32_t value) {
        return float(int(value)) * (1 / kLumaScale) - 128;
    }
    static MAQUETTE_HD Vec2i pixelOf(Vec2i corner, int i) {
        return {corner.x + int(unsigned(i) % Width), corner.y + int(unsigned(i) / Width)};
    }
    /// The outermost pixels have no depth, so clamping also blanks what lies outside.
    static MAQUETTE_HD int placeOf(const DrawnView& view, Vec2i pixel) {
        return clampTo(pixel.y, 0, view.camera.height - 1) * view.camera.width +
               clampTo(pixel.x, 0, view.camera.width - 1);
    }
    static MAQUETTE_HD float along(const float* values, int i, int stride) {
        return (values[i - 2 * stride] + values[i - stride]) + values[i] +
               (values[i + stride] + values[i + 2 * stride]);
    }
    /// A slanting view counts for less.
    static MAQUETTE_HD float slantWeight(float cosine) {
        return clampTo((cosine - kGrazing) * 2.5f, 0.0f, 1.0f);
    }
    MAQUETTE_HD Vec3f normalAt(int i) const { return {normal_[0][i], normal_[1][i], normal_[2][i]}; }
    MAQUETTE_HD Vec3f pointAt(int i) const { return {point_[0][i], point_[1][i], depth_[i]}; }

    template <class Team>
    MAQUETTE_HD void compare(const Team& team, const ComparePhotos& job, const Neighbour& other,
                             Vec2i corner) {
        const Neighbour local = other;  // A copy cannot alias the tile.
        team.each(0, kSize, [&](int i) { locate(local, i); });
        team.eachSlowly(0, kSize, [&](int i) { read(local.view, i); });
        team.each(0, kSize, [&](int i) { blend(local.view.camera.fx, local.weight, i); });
        if (!team.any(kFirstInner, kSize - kFirstInner, [&](int i) { return weight_[i] > 0; })) return;
        const float bareVariance = job.bareVariance;
        const Vec2f focal{job.reference.camera.fx, job.reference.camera.fy};
        team.each(2 * Width, kSize - 2 * Width, [&](int i) { sumColumn(i); });
        team.each(kFirstWindow, kSize - kFirstWindow, [&](int i) { rate(bareVariance, i); });
        if (!job.warped.empty())
            team.eachSlowly(kFirstInner, kSize - kFirstInner, [&](int i) { show(job, corner, i); });
        team.each(kFirstInner - 2, kSize - kFirstInner + 2, [&](int i) {
            sums_[0][i] = along(terms_[0], i, Width);
            sums_[1][i] = along(terms_[1], i, Width);
            sums_[2][i] = along(terms_[2], i, Width);
        });
        team.each(kFirstInner, kSize - kFirstInner, [&](int i) { derive(local.centre, focal, i); });
    }

    MAQUETTE_HD void load(const ComparePhotos& job, Vec2i corner, int i) {
        const DrawnView& view = job.reference;
        const Vec2i pixel = pixelOf(corner, i);
        const int at = placeOf(view, pixel);
        Vec3f point, normal;
        if (view.depths[at] > 0) {
            point = view.camera.ray(pixel.x, pixel.y) * view.depths[at];
            normal = view.cameraFromWorld.rotation * job.faceNormals[view.faces[at]].xyz();
        }
        const float facing = -dot(normal, point);
        const bool faces = facing > 0 && square(facing) > square(kGrazing) * squaredNorm(point);
        own_[i] = greyOf(view.lumaPairs[at] & 0xffff);
        point_[0][i] = point.x;
        point_[1][i] = point.y;
        depth_[i] = faces ? point.z : 0;
        if (!faces) normal = {};  // Then no neighbour sees it either.
        normal_[0][i] = normal.x;
        normal_[1][i] = normal.y;
        normal_[2][i] = normal.z;
    }

    // Warping takes three passes, so that the CPU can vectorise all but the reads. They borrow `sums_`.
    enum { Across, Down, Depth, Left, Right, Nearest };

    MAQUETTE_HD void locate(const Neighbour& other, int i) {
        const Pinhole& camera = other.view.camera;
        const Vec3f point = pointAt(i), seen = other.ownFromReference * point, back = other.centre - point;
        const Vec2f pixel = camera.project({seen.x, seen.y, maxOf(seen.z, 1e-20f)});
        const float u = clampTo(pixel.x - 0.5f, 0.0f, float(camera.width) - 1.01f);
        const float v = clampTo(pixel.y - 0.5f, 0.0f, float(camera.height) - 1.01f);
        sums_[Across][i] = u - float(int(u));
        sums_[Down][i] = v - float(int(v));
        sums_[Left][i] = std::bit_cast<float>(int(v) * camera.width + int(u));
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): neither is negative, and this form vectorises.
        sums_[Nearest][i] = std::bit_cast<float>(int(v + 0.5f) * camera.width + int(u + 0.5f));
        sums_[Depth][i] = seen.z;
        weight_[i] = dot(normalAt(i), back) / std::sqrt(squaredNorm(back) + 1e-30f);
    }

    /// Replaces the places that `locate` found by what lies there.
    MAQUETTE_HD void read(const DrawnView& view, int i) {
        const int at = std::bit_cast<int>(sums_[Left][i]);
        sums_[Left][i] = std::bit_cast<float>(view.lumaPairs[at]);
        sums_[Right][i] = std::bit_cast<float>(view.lumaPairs[at + 1]);
        sums_[Nearest][i] = view.depths[std::bit_cast<int>(sums_[Nearest][i])];
    }

    MAQUETTE_HD void blend(float focalPx, float pairWeight, int i) {
        const auto left = std::bit_cast<std::uint32_t>(sums_[Left][i]),
                   right = std::bit_cast<std::uint32_t>(sums_[Right][i]);
        const float s = sums_[Across][i], t = sums_[Down][i];
        const float top = greyOf(left & 0xffff) * (1 - s) + greyOf(right & 0xffff) * s;
        const float bottom = greyOf(left >> 16) * (1 - s) + greyOf(right >> 16) * s;
        // Depth changes faster from pixel to pixel on a slanting face.
        const float cosine = weight_[i], nearest = sums_[Nearest][i];
        const float gap = std::abs(sums_[Depth][i] - nearest) * focalPx * cosine;
        const float weight = slantWeight(cosine) * (gap < kHiddenPx * nearest ? pairWeight : 0.0f);
        weight_[i] = weight;
        warped_[i] = (top * (1 - t) + bottom * t) * (weight > 0 ? 1.0f : 0.0f);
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
        const float belief = clampTo((window.correlation - kChanceCorrelation) * 2.5f, trust * trust, 1.0f);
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
        const Vec3f point = pointAt(i);
        const Vec2f slide{focal.x * (otherCentre.x * point.z - point.x * otherCentre.z),
                          focal.y * (otherCentre.y * point.z - point.y * otherCentre.z)};
        const float whole = minOf(minOf(minOf(weight_[i - 1], weight_[i + 1]), weight_[i]),
                                  minOf(weight_[i - Width], weight_[i + Width]));
        const Vec2f gradient{warped_[i + 1] - warped_[i - 1], warped_[i + Width] - warped_[i - Width]};
        const float height = maxOf(2 * point.z * point.z * dot(normalAt(i), otherCentre - point), 1e-30f);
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

    /// Hands a stretch of a row to the vertices, one run of a face's pixels at a time.
    MAQUETTE_HD void scatter(const ComparePhotos& job, Vec2i corner, int first, int last) const {
        const DrawnView& view = job.reference;
        const Vec2i start = pixelOf(corner, first);
        const int offset = start.y * view.camera.width + start.x - first;
        for (int i = first; i < last;) {
            if (trust_[i - kFirstInner] == 0) {
                ++i;
                continue;
            }
            const int index = view.faces[offset + i];
            const Vec3i face = job.faces[index];
            const Vec3f a = view.cameraFromWorld * job.positions[face.x],
                        b = view.cameraFromWorld * job.positions[face.y],
                        c = view.cameraFromWorld * job.positions[face.z];
            Vec3f slope, stiffness, trust;
            float energy = 0;
            for (; i < last && trust_[i - kFirstInner] > 0 && view.faces[offset + i] == index; ++i) {
                const Vec3f shares =
                    lowest(highest(barycentricAlong(a, b, c, pointAt(i), pointAt(i)), {}), {1, 1, 1});
                slope += shares * slope_[i - kFirstInner];
                stiffness += shares * stiffness_[i - kFirstInner];
                trust += shares * trust_[i - kFirstInner];
                energy += energy_[i - kFirstInner];
            }
            for (int k = 0; k < 3; ++k) {
                const float lift =
                    dot(job.vertexNormals[face[k]], job.faceNormals[index].xyz()) * job.traits[face[k]].pixel;
                fetchAdd(job.verdicts[face[k]].slope, fixed(slope[k] * lift * Verdict::kUnit));
                fetchAdd(job.verdicts[face[k]].stiffness, fixed(stiffness[k] * lift * lift * Verdict::kUnit));
            }
            const int nearest =
                trust.x > maxOf(trust.y, trust.z) ? face.x : (trust.y > trust.z ? face.y : face.z);
            fetchAdd(job.verdicts[nearest].tally,
                     fixed((trust.x + trust.y + trust.z) * Verdict::kTallyUnit + 0.5f) << 32 |
                         fixed(energy * Verdict::kTallyUnit + 0.5f));
        }
    }

    static MAQUETTE_HD Atomic64 fixed(float value) {
        return std::abs(value) < 1e14f ? Atomic64(static_cast<long long>(value)) : 0;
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
