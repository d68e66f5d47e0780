#pragma once

#include "core/stereo/plane.h"
#include "core/stereo/unroll.h"

namespace maquette::stereo {

/// Eight pixels of the other colour of the chessboard, in two rings, which mirror from sweep to sweep.
/// Differences of inverse depth are turned into pixels by `parallax`.
template <class Real>
class Neighbourhood {
    using Int = IntOf<Real>;
    using Plane = PlaneOf<Real>;

public:
    static constexpr int kCount = 8;

    template <class Pixels>
    MAQUETTE_HD Neighbourhood(const ImageView<Estimate>& estimates, Pixels at, int iteration)
        : mirror_(iteration % 2 == 0 ? 1 : -1) {
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i) {
            const Vec2i step = offset(i);
            const EstimateOf<Real> other = at.readBeside(estimates, step.x, step.y);
            dx_[i] = float(step.x);
            dy_[i] = float(step.y);
            there_[i] = other.plane.inverseDepth;
            here_[i] = other.plane.at(-dx_[i], -dy_[i]);
            cost_[i] = where(other.plane.inverseDepth > 0, other.cost, Real(kNever));
        }
    }

    template <class Index>
    MAQUETTE_HD Vec2<Index> offset(Index i) const {
        Vec2<Index> step{where(i < 4, 2, 4), where(i < 4, 1, -3)};
        setWhere((i & 1) != 0, step, {-step.y, step.x});
        setWhere((i & 2) != 0, step, -step);
        return {step.x * mirror_, step.y};
    }

    /// From 0, if all neighbours lie on the plane, to 1.
    MAQUETTE_HD Real roughness(const Plane& plane, Real parallax) const {
        Real gaps[kCount];
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i)
            gaps[i] =
                minOf(magnitude(there_[i] - plane.at(dx_[i], dy_[i])) * parallax * (1 / kReachPx), 1.0f);
        return total(gaps) * (1.0f / kCount);
    }

    /// The plane through those neighbours that lie near `guess`; with few of them it stays near `guess`.
    MAQUETTE_HD Plane fit(const Plane& guess, Real parallax, float slopeInertia) const {
        Real w[kCount], gap[kCount];
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i) {
            gap[i] = there_[i] - guess.at(dx_[i], dy_[i]);
            const Real closeness = maxOf(1 - square(gap[i] * parallax * (1 / kReachPx)), 0.0f);
            w[i] = where(there_[i] > 0, square(closeness), 0.0f);
        }
        const auto sum = [&](const auto& term) {
            Real terms[kCount];
            MAQUETTE_UNROLL_ALWAYS
            for (int i = 0; i < kCount; ++i) terms[i] = w[i] * term(i);
            return total(terms);
        };
        const Real inverse = 1 / (1 + total(w));  // The pixel itself counts as one more.
        const Real x = sum([&](int i) { return dx_[i]; }), y = sum([&](int i) { return dy_[i]; });
        const Real g = sum([&](int i) { return gap[i]; });
        const Real xx = sum([&](int i) { return dx_[i] * dx_[i]; }) - x * x * inverse + slopeInertia;
        const Real yy = sum([&](int i) { return dy_[i] * dy_[i]; }) - y * y * inverse + slopeInertia;
        const Real xy = sum([&](int i) { return dx_[i] * dy_[i]; }) - x * y * inverse;
        const Real xg = sum([&](int i) { return dx_[i] * gap[i]; }) - x * g * inverse;
        const Real yg = sum([&](int i) { return dy_[i] * gap[i]; }) - y * g * inverse;
        const Real scale = 1 / (xx * yy - xy * xy);
        const Real slopeX = (yy * xg - xy * yg) * scale, slopeY = (xx * yg - xy * xg) * scale;
        return {guess.inverseDepth + (g - slopeX * x - slopeY * y) * inverse, guess.slopeX + slopeX,
                guess.slopeY + slopeY};
    }

    /// Rules out the neighbours whose planes pass this pixel within `tolerance` of one that has been tried.
    MAQUETTE_HD void markTried(Real inverseDepth, Real tolerance) {
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i)
            cost_[i] = where(magnitude(here_[i] - inverseDepth) <= tolerance, Real(kNever), cost_[i]);
    }

    /// Takes the cheapest neighbour that is left and costs less than `limit`; -1 if there is none.
    MAQUETTE_HD Int takeBest(Real limit) {
        Int best = -1;
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i) {
            best = where(cost_[i] < limit, i, best);
            limit = minOf(limit, cost_[i]);
        }
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i) cost_[i] = where(best == i, Real(kNever), cost_[i]);
        return best;
    }

private:
    static constexpr float kNever = 1e9f;
    static constexpr float kReachPx = 2;  ///< A neighbour farther off a plane lies on another surface.

    static MAQUETTE_HD Real total(const Real (&v)[kCount]) {
        return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
    }

    float dx_[kCount], dy_[kCount];
    Real there_[kCount];  ///< Each neighbour's own inverse depth.
    Real here_[kCount];   ///< That of its plane at the centre.
    Real cost_[kCount];
    int mirror_;
};

}  // namespace maquette::stereo
