#pragma once

#include "core/base/random.h"
#include "core/stereo/neighbourhood.h"
#include "core/stereo/sweep.h"
#include "core/stereo/view_choice.h"
#include "core/stereo/window.h"

namespace maquette::stereo {

/// How a source sees a plane at one pixel of the reference.
template <class Real>
struct Projection {
    WarpOf<Real> warp;
    Vec2<Real> shift;   ///< How fast the window moves with inverse depth.
    Real inverseDepth;  ///< In the source.
    Real stretch;       ///< The source's depth over the reference's.
    MaskOf<Real> visible;

    template <class AnySource>
    MAQUETTE_HD Projection(const AnySource& source, Vec3<Real> pixel, const PlaneOf<Real>& plane) {
        const Vec3<Real> centre = source.atInfinity * pixel + source.epipole * plane.inverseDepth;
        const Real inverseZ = 1 / centre.z;
        warp.centre = Vec2<Real>{centre.x, centre.y} * inverseZ;
        const auto derivative = [&](Vec3<Real> change) {
            return (Vec2<Real>{change.x, change.y} - warp.centre * change.z) * inverseZ;
        };
        shift = derivative(source.epipole);
        warp.alongX = derivative(source.atInfinity.column(0)) + shift * plane.slopeX;
        warp.alongY = derivative(source.atInfinity.column(1)) + shift * plane.slopeY;
        inverseDepth = plane.inverseDepth * inverseZ;
        stretch = centre.z;
        // A window that is squashed or stretched more matches nothing.
        constexpr float kLeastArea = 0.1f, kMostArea = 10;
        const Real area = warp.alongX.x * warp.alongY.y - warp.alongX.y * warp.alongY.x;
        visible = centre.z > 0 && area > kLeastArea && area < kMostArea && warp.centre.x >= 0 &&
                  warp.centre.y >= 0 && warp.centre.x <= Real(source.pairs.width - 1) &&
                  warp.centre.y <= Real(source.pairs.height - 1);
    }
};

/// The parts of a `PixelMatcher` that takes one pixel at a time; wide_matching.h has those for eight.
template <class Sampler>
struct OnePixelMatching {
    using Pixels = OnePixel;
    using Job = Sweep;
    using Reference = Window;
    using Dice = Random;

    static MAQUETTE_HD WindowSums sums(const Window& window, const Source& source, const Warp& warp, bool) {
        return Sampler::sums(window, source.pairs, warp);
    }
};

/// One visit to one pixel in each lane: tries other planes, keeps the cheapest, and polishes its depth.
///
/// A hypothesis is a plane together with a set of sources, and costs the mean score of its best few sources.
/// The sets spread from pixel to pixel with their planes, so that most tries need no other source.
template <class Parts>
class PixelMatcher {
    using Pixels = typename Parts::Pixels;
    using Job = typename Parts::Job;
    using Real = typename Pixels::Real;
    using Int = IntOf<Real>;
    using Bits = BitsOf<Real>;
    using Mask = MaskOf<Real>;
    using Plane = PlaneOf<Real>;
    using Estimate = EstimateOf<Real>;

public:
    static MAQUETTE_HD void update(const Job& sweep, Pixels at) {
        const Mask unmasked = at.read(sweep.texels) != 0;
        if (!anyLane(unmasked)) return;
        PixelMatcher matcher(sweep, at);
        at.write(sweep.estimates, matcher.run(unmasked), unmasked);
    }

private:
    static constexpr float kProbePx = 0.5f;      ///< The step of the finite differences.
    static constexpr float kSamePlanePx = 0.6f;  ///< From one that was tried already.

    MAQUETTE_HD PixelMatcher(const Job& sweep, Pixels at)
        : sweep_(sweep),
          window_(sweep.texels, at, sweep.weights),
          neighbours_(sweep.estimates, at, sweep.iteration),
          random_(sweep.seed, Bits(at.y * sweep.camera.width + at.column()), unsigned(sweep.iteration)),
          x_(at.column()),
          y_(at.y),
          best_(at.read(sweep.estimates)) {}

    MAQUETTE_HD Estimate run(Mask unmasked) {
        const Plane before = best_.plane;
        measureParallax();
        const Plane fitted = neighbours_.fit(before, parallax_, sweep_.weights.inertia);
        const Mask fits = plausible(fitted);
        setWhere(!fits, best_.plane, {clampedInverseDepth(before.inverseDepth), 0, 0});
        const Mask plain =
            window_.variance < sweep_.noiseVariance;  // Nothing to match: follow the neighbours.
        setWhere(plain && fits, best_.plane, fitted);
        setWhere(plain, best_.cost, 1.0f);
        const Mask busy = unmasked && !plain;
        if (!anyLane(busy)) return best_;
        setWhere(busy && fits, best_.plane, {before.inverseDepth, fitted.slopeX, fitted.slopeY});
        search(busy);
        // Farther than polishing goes, so the old spread is of another surface.
        constexpr float kJumpPx = 1.5f;
        constexpr float kClearOverNoise = 30;  // With so much contrast, a failed match is not due to noise.
        const Mask moved = magnitude(best_.plane.inverseDepth - before.inverseDepth) * parallax_ > kJumpPx;
        const Mask refuted = window_.variance > kClearOverNoise * sweep_.noiseVariance &&
                             (choice_.empty() || choice_.bestCost() > sweep_.weights.maxCost);
        setWhere(busy && (moved || refuted), best_.spreadPx, Real(kUnmeasuredPx));
        polish(busy, where(moved, best_.plane.inverseDepth, fitted.inverseDepth));
        return best_;
    }

    MAQUETTE_HD Vec3<Real> pixel() const { return {Real(x_), Real(y_), 1}; }
    MAQUETTE_HD unsigned allViews() const { return (1U << sweep_.sourceCount) - 1; }
    /// Planes may grow well beyond the range of the tie points.
    MAQUETTE_HD Real clampedInverseDepth(Real value) const {
        constexpr float kTimesFarther = 4, kTimesNearer = 3;
        return clampTo(value, (1 / kTimesFarther) * sweep_.minInverseDepth,
                       kTimesNearer * sweep_.maxInverseDepth);
    }
    MAQUETTE_HD Mask plausible(const Plane& plane) const {
        constexpr float kSteepest = 12;  // The tangent of the angle between normal and ray.
        return plane.inverseDepth == clampedInverseDepth(plane.inverseDepth) &&
               square(plane.slopeX * sweep_.camera.fx) + square(plane.slopeY * sweep_.camera.fy) <
                   square(kSteepest * plane.inverseDepth);
    }

    /// The root mean square, over the pixel's sources, of the shift for a unit of inverse depth.
    MAQUETTE_HD void measureParallax() {
        constexpr float kLeastStretch = 0.1f;  // Close to a source's own plane the shift has no bound.
        Real sum = 0, count = 0;
        for (Bits views = where(best_.views != 0, best_.views, 1U); anyLane(views != 0); views &= views - 1) {
            const Projection<Real> projection(sweep_.sources[lowestBit(views)], pixel(), best_.plane);
            const Mask counts = views != 0 && projection.stretch > kLeastStretch;
            setWhere(counts, sum, sum + squaredNorm(projection.shift));
            setWhere(counts, count, count + 1);
        }
        parallax_ = maxOf(squareRoot(sum / maxOf(count, 1.0f)), 1 / sweep_.maxInverseDepth);
    }

    /// One loop serves all kinds of try, so that the window's code is compiled once and warps stay together.
    MAQUETTE_HD void search(Mask busy) {
        constexpr float kCostSlack = 0.1f;  // A neighbour's plane may cost less here than it does there.
        const Effort& effort = sweep_.effort;
        Plane plane = best_.plane;
        Bits views = allViews();
        if (const Mask few = !effort.allViews && best_.views != 0; anyLane(few))
            setWhere(few, views, best_.views | oneMoreView());
        setWhere(busy, best_.cost, 1e9f);
        Int taken = 0, drawn = 0;
        for (Mask tries = busy;; tries = busy && plausible(plane)) {
            if (anyLane(tries)) consider(tries, plane, views);
            if (effort.randomTries == 0) neighbours_.markTried(plane.inverseDepth, kSamePlanePx / parallax_);
            Int next = -1;
            if (const Mask may = busy && taken < effort.neighbourTries; anyLane(may))
                setWhere(may, next, neighbours_.takeBest(best_.cost + kCostSlack));
            const Mask takes = next >= 0, draws = busy && !takes && drawn < effort.randomTries;
            busy = takes || draws;
            if (!anyLane(busy)) return;
            if (anyLane(takes)) {
                const Vec2<Int> step = neighbours_.offset(next);
                const Estimate other = pixelAt(sweep_.estimates, x_ + step.x, y_ + step.y);
                plane = other.plane.movedBy(Real(-step.x), Real(-step.y));
                views = where(other.views != 0, other.views, best_.views);
                setWhere(takes, taken, taken + 1);
            }
            if (anyLane(draws)) {
                setWhere(draws, plane, randomPlane(drawn));
                setWhere(draws, views, where(best_.views != 0, best_.views, allViews()));
                setWhere(draws, drawn, drawn + 1);
            }
        }
    }

    MAQUETTE_HD Bits oneMoreView() {
        const Bits unused = allViews() & ~best_.views;
        const Bits later = unused & ~0U << Bits(random_.below(sweep_.sourceCount));
        const Bits from = where(later != 0, later, unused);
        return from & -from;
    }

    /// In turn: a new normal; a new depth nearby; both new, unless the match is good already.
    MAQUETTE_HD Plane randomPlane(Int index) {
        constexpr float kNearbyPx = 4;  // About the radius of a window.
        constexpr float kGoodCost = 0.3f;
        constexpr float kWideTurn = 0.5f, kSmallTurn = 0.2f;  // Along each axis of a unit normal.
        const Int kind = (index + sweep_.iteration) % 3;
        const Vec3<Real> ray = rayAt(sweep_.camera, x_, y_);
        const Vec3<Real> jitter{random_.uniform(-1, 1), random_.uniform(-1, 1), random_.uniform(-1, 1)};
        Plane plane = best_.plane;
        setWhere(kind == 1, plane.inverseDepth, plane.inverseDepth + kNearbyPx * jitter.x / parallax_);
        if (allLanes(kind == 1)) return plane;
        const Mask afresh = kind == 2 && best_.cost > kGoodCost;
        Vec3<Real> normal;
        if (anyLane(afresh)) {
            setWhere(afresh, plane.inverseDepth,
                     random_.uniform(sweep_.minInverseDepth, sweep_.maxInverseDepth));
            normal = jitter - normalized(ray);
        }
        if (!allLanes(afresh))
            setWhere(!afresh, normal,
                     plane.normal(sweep_.camera, ray) + jitter * where(kind == 0, kWideTurn, kSmallTurn));
        setWhere(kind != 1, plane,
                 Plane::through(sweep_.camera, ray, plane.inverseDepth, normalized(normal)));
        return plane;
    }

    template <class AnySource>
    MAQUETTE_HD Real windowCost(Mask wanted, const AnySource& source, const WarpOf<Real>& warp) const {
        return window_.cost(Parts::sums(window_, source, warp, wanted), sweep_.noiseVariance);
    }

    /// What a source adds to its score for a narrow angle, and for contradicting its own earlier depth.
    template <class AnySource>
    MAQUETTE_HD Real penalty(const AnySource& source, const Projection<Real>& seen,
                             const Plane& plane) const {
        constexpr float kNarrowAngle = radians(5.0f), kNarrowCost = 0.15f;
        // The earlier map is coarser, so a small error is free. From there the cost rises to its full weight.
        constexpr float kFreePx = 0.75f, kRisePerPx = 0.5f;
        const Real shift2 = squaredNorm(seen.shift);
        const Real wideness = shift2 * square(plane.inverseDepth / (sweep_.camera.fx * kNarrowAngle));
        const Real narrowness = kNarrowCost * maxOf(1 - wideness, 0.0f);
        if (source.earlierDepth.empty()) return narrowness;
        const Vec2<Real> at = (seen.warp.centre + Vec2<Real>{0.5f, 0.5f}) * source.earlierScale;
        const Real depth = source.earlierDepth.clamped(Int(at.x), Int(at.y));
        // The relative error in the source's depth, as pixels.
        const Real errorPx =
            magnitude(depth * seen.inverseDepth - 1) * plane.inverseDepth * squareRoot(shift2);
        return narrowness + sweep_.weights.geometry * clampTo((errorPx - kFreePx) * kRisePerPx, 0.0f, 1.0f);
    }

    MAQUETTE_HD void consider(Mask tries, const Plane& plane, Bits views) {
        const Real roughness = sweep_.weights.smoothness * neighbours_.roughness(plane, parallax_);
        // A set holds no more sources than are counted, so a try can stop once its sum is too high.
        Real allowance = (best_.cost - roughness) * float(sweep_.viewCount);
        ViewChoice<Real> choice;
        for (Bits left = views;; left &= left - 1) {
            const Mask open = tries && left != 0 && allowance > 0;
            if (!anyLane(open)) break;
            const Int view = lowestBit(left);
            const auto& source = sweep_.sources[view];
            const Projection<Real> seen(source, pixel(), plane);
            Real score = ViewChoice<Real>::kWorst;
            if (const Mask sees = open && seen.visible; anyLane(sees)) {
                const Real cost = maxOf(windowCost(sees, source, seen.warp), 0.0f);
                // It levels off, so that a hidden source weighs little against the others.
                constexpr float kKnee = 0.5f, kCeiling = 1 + kKnee;
                constexpr float kSeenBonus = 0.01f;  // A source that sees the point beats one that does not.
                setWhere(sees, score,
                         minOf(kCeiling * cost / (cost + kKnee) + penalty(source, seen, plane),
                               score - kSeenBonus));
                choice.add(view, score, cost);
            }
            setWhere(open && views != allViews(), allowance, allowance - score);
        }
        const Real cost = choice.meanScore(sweep_.viewCount) + roughness;
        const Mask wins = tries && !(allowance <= 0 || cost >= best_.cost);
        if (!anyLane(wins)) return;
        setWhere(wins, best_, {plane, cost, best_.spreadPx, choice.views(sweep_.viewCount)});
        setWhere(wins, choice_, choice);
    }

    /// A Newton step in depth, from a parabola for each source, held back by the neighbours' depth. The
    /// parabolas' curvature also says how well the depth is known.
    MAQUETTE_HD void polish(Mask busy, Real neighboursInverseDepth) {
        constexpr float kWorstCost = 0.7f;   // A source that matches worse has no parabola to speak of.
        constexpr float kLeastCost = 0.02f;  // So that a perfect match does not outweigh all others.
        Real gradient = 0, curvature = 0, evidence = 0;
        for (int rank = 0; rank < sweep_.viewCount && !allLanes(choice_.empty());
             ++rank, choice_.dropBest()) {
            const Real centre = choice_.bestCost();
            const Mask counts = !choice_.empty() && centre <= kWorstCost;
            if (!anyLane(counts)) continue;
            const auto& source = sweep_.sources[choice_.bestView()];
            const Projection<Real> seen(source, pixel(), best_.plane);
            const Real speed = maxOf(squareRoot(squaredNorm(seen.shift)), 1e-3f * parallax_);
            Real sum = 0, difference = 0;
            MAQUETTE_KEEP_LOOP
            for (int side = -1; side <= 1; side += 2) {
                WarpOf<Real> warp = seen.warp;
                warp.centre += seen.shift * (float(side) * kProbePx / speed);
                const Real cost = windowCost(counts, source, warp);
                sum += cost;
                difference += float(side) * cost;
            }
            const Real scale = speed / (parallax_ * kProbePx), weight = 1 / (centre + kLeastCost);
            const Real bend = weight * maxOf(sum - 2 * centre, 0.0f) * square(scale);
            setWhere(counts, gradient, gradient + weight * 0.5f * difference * scale);
            setWhere(counts, curvature, curvature + bend);
            evidence += where(counts && centre < sweep_.weights.maxCost, bend, 0.0f);
        }
        const Real pullPx = (neighboursInverseDepth - best_.plane.inverseDepth) * parallax_;
        const float stiffness = sweep_.weights.stiffness;
        const Real stepPx = clampTo((stiffness * pullPx - gradient) / (stiffness + curvature), -1.0f, 1.0f);
        setWhere(busy, best_.plane.inverseDepth,
                 clampedInverseDepth(best_.plane.inverseDepth + stepPx / parallax_));
        constexpr float kIndependentSamples = 8;  // A window's samples share much of their noise.
        if (anyLane(evidence > 0))
            setWhere(evidence > 0 && window_.squaredOffset() < square(sweep_.mostOffsetPx), best_.spreadPx,
                     minOf(best_.spreadPx, 1 / squareRoot(kIndependentSamples * evidence)));
    }

    const Job& sweep_;
    const typename Parts::Reference window_;
    Neighbourhood<Real> neighbours_;
    typename Parts::Dice random_;
    Int x_, y_;
    Estimate best_;
    ViewChoice<Real> choice_;  ///< Of the best hypothesis.
    Real parallax_ = 0;
};

}  // namespace maquette::stereo
