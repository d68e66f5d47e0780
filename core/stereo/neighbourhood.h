#pragma once

#include "core/base/image_view.h"
#include "core/stereo/plane.h"
#include "core/stereo/unroll.h"

namespace maquette::stereo {

/// Eight pixels of the other colour of the chessboard, in two rings, which mirror from sweep to sweep.
/// Differences of inverse depth are turned into pixels by `parallax`.
class Neighbourhood {
public:
    static constexpr int kCount = 8;

    MAQUETTE_HD Neighbourhood(const ImageView<Estimate>& estimates, int x, int y, int iteration)
        : mirror_(iteration % 2 == 0 ? 1 : -1) {
        MAQUETTE_UNROLL_ALWAYS
        for (int i = 0; i < kCount; ++i) {
            const Vec2i step = offset(i);
            const Estimate other =
                estimates.contains(x + step.x, y + step.y) ? estimates(x + step.x, y + step.y) : Estimate{};
            dx_[i] = float(step.x);
            dy_[i] = float(step.y);
            there_[i] = other.plane.inverseDepth;
            here_[i] = other.plane.at(-dx_[i], -dy_[i]);
            cost_[i] = other.plane.inverseDepth > 0 ? other.cost : kNever;
        }
    }

    MAQUETTE_HD Vec2i offset(int i) const {
        Vec2i step = i < 4 ? Vec2i{2, 1} : Vec2i{4, -3};
        if ((i & 1) != 0) step = {-step.y, step.x};
        if ((i & 2) != 0) step = -step;
        return {step.x * mirror_, step.y};
    }

    /// From 0, if all neighbours lie on the plane, to 1.
    MAQUETTE_HD float roughness(const Plane& plane, float parallax) const {
        float gaps[kCount];
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i)
            gaps[i] = minOf(std::abs(there_[i] - plane.at(dx_[i], dy_[i])) * parallax * (1 / kReachPx), 1.0f);
        return total(gaps) * (1.0f / kCount);
    }

    /// The plane through those neighbours that lie near `guess`; with few of them it stays near `guess`.
    MAQUETTE_HD Plane fit(const Plane& guess, float parallax, float kSlopeInertia) const {
        float w[kCount], gap[kCount];
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i) {
            gap[i] = there_[i] - guess.at(dx_[i], dy_[i]);
            const float closeness = maxOf(1 - square(gap[i] * parallax * (1 / kReachPx)), 0.0f);
            w[i] = there_[i] > 0 ? square(closeness) : 0.0f;
        }
        const auto sum = [&](const auto& term) {
            float terms[kCount];
            MAQUETTE_UNROLL
            for (int i = 0; i < kCount; ++i) terms[i] = w[i] * term(i);
            return total(terms);
        };
        const float inverse = 1 / (1 + total(w));  // The pixel itself counts as one more.
        const float x = sum([&](int i) { return dx_[i]; }), y = sum([&](int i) { return dy_[i]; });
        const float g = sum([&](int i) { return gap[i]; });
        const float xx = sum([&](int i) { return dx_[i] * dx_[i]; }) - x * x * inverse + kSlopeInertia;
        const float yy = sum([&](int i) { return dy_[i] * dy_[i]; }) - y * y * inverse + kSlopeInertia;
        const float xy = sum([&](int i) { return dx_[i] * dy_[i]; }) - x * y * inverse;
        const float xg = sum([&](int i) { return dx_[i] * gap[i]; }) - x * g * inverse;
        const float yg = sum([&](int i) { return dy_[i] * gap[i]; }) - y * g * inverse;
        const float scale = 1 / (xx * yy - xy * xy);
        const float slopeX = (yy * xg - xy * yg) * scale, slopeY = (xx * yg - xy * xg) * scale;
        return {guess.inverseDepth + (g - slopeX * x - slopeY * y) * inverse, guess.slopeX + slopeX,
                guess.slopeY + slopeY};
    }

    /// Rules out the neighbours whose planes pass this pixel within `tolerance` of one that has been tried.
    MAQUETTE_HD void markTried(float inverseDepth, float tolerance) {
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i)
            cost_[i] = std::abs(here_[i] - inverseDepth) <= tolerance ? kNever : cost_[i];
    }

    /// Takes the cheapest neighbour that is left and costs less than `limit`; -1 if there is none.
    MAQUETTE_HD int takeBest(float limit) {
        int best = -1;
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i) {
            best = cost_[i] < limit ? i : best;
            limit = minOf(limit, cost_[i]);
        }
        MAQUETTE_UNROLL
        for (int i = 0; i < kCount; ++i) cost_[i] = i == best ? kNever : cost_[i];
        return best;
    }

private:
    static constexpr float kNever = 1e9f, kReachPx = 2;

    static MAQUETTE_HD float total(const float (&v)[kCount]) {
        return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
    }

    float dx_[kCount], dy_[kCount];
    float there_[kCount];  ///< Each neighbour's own inverse depth.
    float here_[kCount];   ///< That of its plane at the centre.
    float cost_[kCount];
    int mirror_;
};

}  // namespace maquette::stereo
