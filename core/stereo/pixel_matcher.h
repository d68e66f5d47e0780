#pragma once

#include "core/base/random.h"
#include "core/stereo/neighbourhood.h"
#include "core/stereo/sweep.h"
#include "core/stereo/view_choice.h"
#include "core/stereo/window.h"

namespace maquette::stereo {

/// How a source sees a plane at one pixel of the reference.
struct Projection {
    Warp warp;
    Vec2f shift;         ///< How fast the window moves with inverse depth.
    float inverseDepth;  ///< In the source.
    float stretch;       ///< The source's depth over the reference's.
    bool visible;

    MAQUETTE_HD Projection(const Source& source, Vec3f pixel, const Plane& plane) {
        const Vec3f centre = source.atInfinity * pixel + source.epipole * plane.inverseDepth;
        const float inverseZ = 1 / centre.z;
        warp.centre = Vec2f{centre.x, centre.y} * inverseZ;
        const auto derivative = [&](Vec3f change) {
            return (Vec2f{change.x, change.y} - warp.centre * change.z) * inverseZ;
        };
        shift = derivative(source.epipole);
        warp.alongX = derivative(source.atInfinity.column(0)) + shift * plane.slopeX;
        warp.alongY = derivative(source.atInfinity.column(1)) + shift * plane.slopeY;
        inverseDepth = plane.inverseDepth * inverseZ;
        stretch = centre.z;
        const float area = warp.alongX.x * warp.alongY.y - warp.alongX.y * warp.alongY.x;
        visible = centre.z > 0 && area > 0.1f && area < 10 && warp.centre.x >= 0 && warp.centre.y >= 0 &&
                  warp.centre.x <= float(source.pairs.width - 1) &&
                  warp.centre.y <= float(source.pairs.height - 1);
    }
};

/// One visit to one pixel: tries other planes, keeps the cheapest, and polishes its depth.
///
/// A hypothesis is a plane together with a set of sources, and costs the mean score of its best few sources.
/// The sets spread from pixel to pixel with their planes, so that most tries need no other source.
template <class Sampler>
class PixelMatcher {
public:
    static MAQUETTE_HD void update(const Sweep& sweep, int x, int y) {
        if (sweep.texels(x, y) == 0) return;
        PixelMatcher matcher(sweep, x, y);
        sweep.estimates(x, y) = matcher.run();
    }

private:
    static constexpr float kProbePx = 0.5f;  ///< The step of the finite differences.
    static constexpr float kSamePlanePx = 0.6f;

    MAQUETTE_HD PixelMatcher(const Sweep& sweep, int x, int y)
        : sweep_(sweep),
          window_(sweep.texels, x, y, sweep.weights),
          neighbours_(sweep.estimates, x, y, sweep.iteration),
          random_(sweep.seed, unsigned(y * sweep.camera.width + x), unsigned(sweep.iteration)),
          x_(x),
          y_(y),
          best_(sweep.estimates(x, y)) {}

    MAQUETTE_HD Estimate run() {
        const Estimate before = best_;
        measureParallax();
        const Plane fitted = neighbours_.fit(before.plane, parallax_, sweep_.weights.inertia);
        if (!plausible(fitted)) best_.plane = {clampedInverseDepth(before.plane.inverseDepth), 0, 0};
        if (window_.variance < sweep_.noiseVariance) {  // Nothing to match: follow the neighbours.
            if (plausible(fitted)) best_.plane = fitted;
            best_.cost = 1;
            return best_;
        }
        if (plausible(fitted)) best_.plane = {before.plane.inverseDepth, fitted.slopeX, fitted.slopeY};
        search();
        const bool moved = std::abs(best_.plane.inverseDepth - before.plane.inverseDepth) * parallax_ > 1.5f;
        const bool refuted = window_.variance > 30 * sweep_.noiseVariance &&
                             (choice_.empty() || choice_.bestCost() > sweep_.weights.maxCost);
        if (moved || refuted) best_.spreadPx = kUnmeasuredPx;
        polish(moved ? best_.plane.inverseDepth : fitted.inverseDepth);
        return best_;
    }

    MAQUETTE_HD Vec3f pixel() const { return {float(x_), float(y_), 1}; }
    MAQUETTE_HD unsigned allViews() const { return (1U << sweep_.sourceCount) - 1; }
    /// Planes may grow well beyond the range of the tie points.
    MAQUETTE_HD float clampedInverseDepth(float value) const {
        return clampTo(value, 0.25f * sweep_.minInverseDepth, 3 * sweep_.maxInverseDepth);
    }
    MAQUETTE_HD bool plausible(const Plane& plane) const {
        constexpr float kSteepest = 12;  // The tangent of the angle between normal and ray.
        return plane.inverseDepth == clampedInverseDepth(plane.inverseDepth) &&
               square(plane.slopeX * sweep_.camera.fx) + square(plane.slopeY * sweep_.camera.fy) <
                   square(kSteepest * plane.inverseDepth);
    }

    /// The root mean square, over the pixel's sources, of the shift for a unit of inverse depth.
    MAQUETTE_HD void measureParallax() {
        float sum = 0, count = 0;
        for (unsigned views = best_.views != 0 ? best_.views : 1; views != 0; views &= views - 1) {
            const Projection projection(sweep_.sources[lowestBit(views)], pixel(), best_.plane);
            if (!(projection.stretch > 0.1f)) continue;
            sum += squaredNorm(projection.shift);
            count += 1;
        }
        parallax_ = maxOf(std::sqrt(sum / maxOf(count, 1.0f)), 1 / sweep_.maxInverseDepth);
    }

    /// One loop serves all kinds of try, so that the window's code is compiled once and warps stay together.
    MAQUETTE_HD void search() {
        const Effort& effort = sweep_.effort;
        Plane plane = best_.plane;
        unsigned views = effort.allViews || best_.views == 0 ? allViews() : best_.views | oneMoreView();
        best_.cost = 1e9f;
        for (int tried = 0, taken = 0, drawn = 0;; ++tried) {
            if (tried == 0 || plausible(plane)) consider(plane, views);
            if (effort.randomTries == 0) neighbours_.markTried(plane.inverseDepth, kSamePlanePx / parallax_);
            const int next = taken < effort.neighbourTries ? neighbours_.takeBest(best_.cost + 0.1f) : -1;
            if (next >= 0) {
                const Vec2i step = neighbours_.offset(next);
                const Estimate other = sweep_.estimates(x_ + step.x, y_ + step.y);
                plane = other.plane.movedBy(float(-step.x), float(-step.y));
                views = other.views != 0 ? other.views : best_.views;
                ++taken;
            } else if (drawn < effort.randomTries) {
                plane = randomPlane(drawn++);
                views = best_.views != 0 ? best_.views : allViews();
            } else {
                return;
            }
        }
    }

    MAQUETTE_HD unsigned oneMoreView() {
        const unsigned unused = allViews() & ~best_.views;
        const unsigned later = unused & ~0U << random_.below(sweep_.sourceCount);
        return unused == 0 ? 0 : 1U << lowestBit(later != 0 ? later : unused);
    }

    /// In turn: a new normal; a new depth nearby; both new, unless the match is good already.
    MAQUETTE_HD Plane randomPlane(int index) {
        const int kind = (index + sweep_.iteration) % 3;
        const Vec3f ray = sweep_.camera.ray(x_, y_);
        const Vec3f jitter{random_.uniform(-1, 1), random_.uniform(-1, 1), random_.uniform(-1, 1)};
        Plane plane = best_.plane;
        if (kind == 1) {
            plane.inverseDepth += 4 * jitter.x / parallax_;
            return plane;
        }
        const bool afresh = kind == 2 && best_.cost > 0.3f;
        if (afresh) plane.inverseDepth = random_.uniform(sweep_.minInverseDepth, sweep_.maxInverseDepth);
        const Vec3f normal = afresh ? jitter - normalized(ray)
                                    : plane.normal(sweep_.camera, ray) + jitter * (kind == 0 ? 0.5f : 0.2f);
        return Plane::through(sweep_.camera, ray, plane.inverseDepth, normalized(normal));
    }

    MAQUETTE_HD float windowCost(const Source& source, const Warp& warp) const {
        return window_.cost(Sampler::sums(window_, source.pairs, warp), sweep_.noiseVariance);
    }

    /// What a source adds to its score for a narrow angle, and for contradicting its own earlier depth.
    MAQUETTE_HD float penalty(const Source& source, const Projection& seen, const Plane& plane) const {
        constexpr float kNarrowAngle = radians(5.0f);
        const float shift2 = squaredNorm(seen.shift);
        const float wideness = shift2 * square(plane.inverseDepth / (sweep_.camera.fx * kNarrowAngle));
        const float narrowness = 0.15f * maxOf(1 - wideness, 0.0f);
        if (source.earlierDepth.empty()) return narrowness;
        const Vec2f at = (seen.warp.centre + Vec2f{0.5f, 0.5f}) * source.earlierScale;
        const float depth = source.earlierDepth.clamped(int(at.x), int(at.y));
        // The relative error in the source's depth, as pixels.
        const float errorPx =
            std::abs(depth * seen.inverseDepth - 1) * plane.inverseDepth * std::sqrt(shift2);
        return narrowness + sweep_.weights.geometry * clampTo((errorPx - 0.75f) * 0.5f, 0.0f, 1.0f);
    }

    MAQUETTE_HD void consider(const Plane& plane, unsigned views) {
        const float roughness = sweep_.weights.smoothness * neighbours_.roughness(plane, parallax_);
        // A set holds no more sources than are counted, so a try can stop once its sum is too high.
        float allowance = (best_.cost - roughness) * float(sweep_.viewCount);
        ViewChoice choice;
        for (unsigned left = views; left != 0 && allowance > 0; left &= left - 1) {
            const int view = lowestBit(left);
            const Source& source = sweep_.sources[view];
            const Projection seen(source, pixel(), plane);
            float score = ViewChoice::kWorst;
            if (seen.visible) {
                const float cost = maxOf(windowCost(source, seen.warp), 0.0f);
                // It levels off, so that a hidden source weighs little against the others.
                score = minOf(1.5f * cost / (cost + 0.5f) + penalty(source, seen, plane), score - 0.01f);
                choice.add(view, score, cost);
            }
            if (views != allViews()) allowance -= score;
        }
        const float cost = choice.meanScore(sweep_.viewCount) + roughness;
        if (allowance <= 0 || cost >= best_.cost) return;
        best_.plane = plane;
        best_.cost = cost;
        best_.views = choice.views(sweep_.viewCount);
        choice_ = choice;
    }

    /// A Newton step in depth, from a parabola for each source, held back by the neighbours' depth. The
    /// parabolas' curvature also says how well the depth is known.
    MAQUETTE_HD void polish(float neighboursInverseDepth) {
        float gradient = 0, curvature = 0, evidence = 0;
        for (int rank = 0; rank < sweep_.viewCount && !choice_.empty(); ++rank, choice_.dropBest()) {
            const float centre = choice_.bestCost();
            if (centre > 0.7f) continue;
            const Source& source = sweep_.sources[choice_.bestView()];
            const Projection seen(source, pixel(), best_.plane);
            const float speed = maxOf(norm(seen.shift), 1e-3f * parallax_);
            float sum = 0, difference = 0;
            MAQUETTE_KEEP_LOOP
            for (int side = -1; side <= 1; side += 2) {
                Warp warp = seen.warp;
                warp.centre += seen.shift * (float(side) * kProbePx / speed);
                const float cost = windowCost(source, warp);
                sum += cost;
                difference += float(side) * cost;
            }
            const float scale = speed / (parallax_ * kProbePx), weight = 1 / (centre + 0.02f);
            const float bend = weight * maxOf(sum - 2 * centre, 0.0f) * square(scale);
            gradient += weight * 0.5f * difference * scale;
            curvature += bend;
            evidence += centre < sweep_.weights.maxCost ? bend : 0;
        }
        const float pullPx = (neighboursInverseDepth - best_.plane.inverseDepth) * parallax_;
        const float stiffness = sweep_.weights.stiffness;
        const float stepPx = clampTo((stiffness * pullPx - gradient) / (stiffness + curvature), -1.0f, 1.0f);
        best_.plane.inverseDepth = clampedInverseDepth(best_.plane.inverseDepth + stepPx / parallax_);
        constexpr float kIndependentSamples = 8;
        if (evidence > 0 && window_.squaredOffset() < square(sweep_.mostOffsetPx))
            best_.spreadPx = minOf(best_.spreadPx, 1 / std::sqrt(kIndependentSamples * evidence));
    }

    const Sweep& sweep_;
    const Window window_;
    Neighbourhood neighbours_;
    Random random_;
    int x_, y_;
    Estimate best_;
    ViewChoice choice_;  ///< Of the best hypothesis.
    float parallax_ = 0;
};

}  // namespace maquette::stereo
