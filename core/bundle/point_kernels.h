#pragma once

#include "core/bundle/options.h"
#include "core/bundle/unknowns.h"

// With the damped normal matrix of a point written L·Lᵀ and an observation's derivatives by its point and
// camera P and J, let Q = P·L⁻ᵀ. Observations a and b of one point then add Jaᵀ·(δab·I - Qa·Qbᵀ)·Jb to the
// reduced matrix of their cameras.
namespace maquette::bundle {

/// Keeps the damping of an unknown that nothing depends on above zero.
inline constexpr double kLeastDiagonal = 1e-12;

struct Loss {
    LossKind kind = LossKind::Squared;
    double scalePx = 1;

    bool operator==(const Loss&) const = default;
    /// The loss of a squared error, and its slope there.
    MAQUETTE_HD Vec2d at(double squared) const {
        const double knee = square(scalePx);
        if (kind == LossKind::Cauchy) return {knee * std::log1p(squared / knee), knee / (knee + squared)};
        if (kind == LossKind::Squared || squared <= knee) return {squared, 1};
        const double error = std::sqrt(squared);
        return {2 * scalePx * error - knee, scalePx / error};
    }
};

/// The cost and the number of observations whose point is behind the camera; or, for a step, the decrease
/// that the linear model expects and the sum of the projections' squared movements.
using Totals = Sums<double, 2>;

/// A camera in the working precision, with a step or a search direction for its slots.
template <class T>
struct alignas(16) Frame {
    Camera<T> camera;
    SlotValues<T> step;
};

template <class T>
struct alignas(16) PointFactor {
    Vec3<T> position;
    T i00 = 0, i10 = 0, i11 = 0, i20 = 0, i21 = 0, i22 = 0;  ///< L⁻¹; zero for a held point.
    Vec3<T> gradient;                                        ///< Times L⁻¹.

    MAQUETTE_HD Vec3<T> forward(Vec3<T> v) const {
        return {i00 * v.x, i10 * v.x + i11 * v.y, i20 * v.x + i21 * v.y + i22 * v.z};
    }
    MAQUETTE_HD Vec3<T> backward(Vec3<T> v) const {
        return {i00 * v.x + i10 * v.y + i20 * v.z, i11 * v.y + i21 * v.z, i22 * v.z};
    }
    /// `below` holds the matrix's entries (1, 0), (2, 0) and (2, 1). No pivot can be less than the damping.
    MAQUETTE_HD void factorise(Vec3<T> diagonal, Vec3<T> below, Vec3<T> damping) {
        i00 = 1 / std::sqrt(diagonal.x + damping.x);
        const T l10 = below.x * i00, l20 = below.y * i00;
        i11 = 1 / std::sqrt(maxOf(diagonal.y - l10 * l10, T(0)) + damping.y);
        const T l21 = (below.z - l20 * l10) * i11;
        i22 = 1 / std::sqrt(maxOf(diagonal.z - l20 * l20 - l21 * l21, T(0)) + damping.z);
        i10 = -l10 * i00 * i11;
        i21 = -l21 * i11 * i22;
        i20 = -(l20 * i00 + l21 * i10) * i22;
    }
};

/// What derivatives are made from. They are never stored: making them again is quicker than fetching them.
template <class T>
struct Linearisation {
    TrackView tracks;
    Span<const Frame<T>> frames;
    Span<const T> scales;           ///< The weight, times the root of the loss's slope.
    Span<const Vec2<T>> residuals;  ///< Times the scale.
    Span<PointFactor<T>> factors;
    Span<const int> roles;
    Span<const ControlPoint> controls;
    T pointDamping;

    MAQUETTE_HD Vec3<T> dampingOf(Vec3<T> diagonal) const {
        const T least = T(kLeastDiagonal);
        return highest(diagonal, Vec3<T>{least, least, least}) * pointDamping;
    }
};

template <class T>
MAQUETTE_HD Vec3<T> columnSquares(const Rows2x3<T>& p) {
    return {p.x.x * p.x.x + p.y.x * p.y.x, p.x.y * p.x.y + p.y.y * p.y.y, p.x.z * p.x.z + p.y.z * p.y.z};
}

/// Runs over the observations, then the cameras' priors, then the control points.
template <class T>
struct EvaluateCost {
    using Sum = Totals;
    TrackView tracks;
    Span<const Vec2d> pixels;
    Span<const float> weights;
    Span<const Camera<double>> cameras;
    Span<const Vec3d> points;
    Span<const CameraPrior> priors;
    Span<const ControlPoint> controls;
    Loss loss;
    Span<T> scales;
    Span<Vec2<T>> residuals;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        if (i >= pixels.count()) {
            sum[0] += priorCost(i - pixels.count());
            return;
        }
        const Camera<double>& camera = cameras[tracks.cameraOf[i]];
        const Vec3d local = camera.fromWorld(points[tracks.pointOf[i]]);
        const Vec2d error = camera.lens.residual(local, pixels[i]) * double(weights[i]);
        const Vec2d value = loss.at(squaredNorm(error));
        const T root = value.y == 1 ? T(1) : std::sqrt(T(value.y));
        scales[i] = root * T(weights[i]);
        residuals[i] = error.as<T>() * root;
        sum[0] += value.x / 2;
        sum[1] += camera.lens.faces(local) ? 0 : 1;
    }

    MAQUETTE_HD double priorCost(int i) const {
        if (i < priors.count()) return priors[i].cost(cameras[i]);
        const ControlPoint& control = controls[i - priors.count()];
        const bool seen = tracks.pointStart[control.point + 1] > tracks.pointStart[control.point];
        return seen ? control.anchor.cost(points[control.point]) : 0;
    }
};

template <class T>
struct MakeFrames {
    Span<const Camera<double>> cameras;
    Span<Frame<T>> frames;

    MAQUETTE_HD void operator()(int i) const { frames[i] = {cameras[i].as<T>(), {}}; }
};

template <class T>
struct SpreadStep {
    UnknownView unknowns;
    Span<const double> step;
    Span<Frame<T>> frames;

    MAQUETTE_HD void operator()(int i) const {
        const int unknown = unknowns.ofSlot[i];
        frames[i / kSlots].step[i % kSlots] = unknown < 0 ? T(0) : T(step[unknown]);
    }
};

template <class T>
struct FactorisePoints {
    Linearisation<T> at;
    Span<const Vec3d> points;

    MAQUETTE_HD void operator()(int point) const {
        PointFactor<T> factor{points[point].as<T>()};
        const int role = at.roles[point], begin = at.tracks.pointStart[point],
                  end = at.tracks.pointStart[point + 1];
        if (role != kHeldPoint && begin < end) {
            Vec3<T> diagonal, below, gradient;
            if (role >= 0) {
                diagonal = at.controls[role].anchor.weight.template as<T>();
                gradient = at.controls[role].anchor.gradient(points[point]).template as<T>();
            }
            for (int i = begin; i < end; ++i) {
                const Camera<T>& camera = at.frames[at.tracks.cameraOf[i]].camera;
                const Rows2x3<T> p = differentiate(camera, factor.position, at.scales[i]).byPoint;
                diagonal += columnSquares(p);
                below += Vec3<T>{p.x.y * p.x.x + p.y.y * p.y.x, p.x.z * p.x.x + p.y.z * p.y.x,
                                 p.x.z * p.x.y + p.y.z * p.y.y};
                gradient += p.transposedTimes(at.residuals[i]);
            }
            factor.factorise(diagonal, below, at.dampingOf(diagonal));
            factor.gradient = factor.forward(gradient);
        }
        at.factors[point] = factor;
    }
};

/// Finds each point's step from the cameras' steps in the frames.
template <class T>
struct MovePoints {
    using Sum = Totals;
    Linearisation<T> at;
    Span<const Vec3d> points;
    Span<Vec3d> movedPoints;

    MAQUETTE_HD void operator()(int point, Sum& sum) const {
        const PointFactor<T> factor = at.factors[point];
        Vec3<T> pull, diagonal;
        if (const int role = at.roles[point]; role >= 0)
            diagonal = at.controls[role].anchor.weight.template as<T>();
        T slope = 0, movement = 0;
        for (int i = at.tracks.pointStart[point]; i < at.tracks.pointStart[point + 1]; ++i) {
            const Frame<T>& frame = at.frames[at.tracks.cameraOf[i]];
            const Derivatives<T> d = differentiate(frame.camera, factor.position, at.scales[i]);
            const Vec2<T> shift = d.times(frame.step);
            pull += d.byPoint.transposedTimes(shift);
            diagonal += columnSquares(d.byPoint);
            slope += dot(shift, at.residuals[i]);
            movement += squaredNorm(shift);
        }
        const Vec3<T> whitePull = factor.forward(pull), whiteStep = -(factor.gradient + whitePull);
        const Vec3<T> step = factor.backward(whiteStep);
        const Vec3<T> squares{step.x * step.x, step.y * step.y, step.z * step.z};
        slope += dot(factor.gradient, whiteStep);
        movement += dot(whiteStep, whiteStep + whitePull * T(2)) - dot(at.dampingOf(diagonal), squares);
        movedPoints[point] = points[point] + step.template as<double>();
        sum[0] -= slope + movement / 2;
        sum[1] += movement;
    }
};

/// A point and the step by which it would follow the frames' steps, negated.
template <class T>
struct alignas(16) PointResponse {
    Vec3<T> position;
    Vec3<T> step;
};

/// The first half of a product with the reduced matrix.
template <class T>
struct RespondToCameras {
    Linearisation<T> at;
    Span<PointResponse<T>> responses;

    MAQUETTE_HD void operator()(int point) const {
        const PointFactor<T>& factor = at.factors[point];
        const Vec3<T> position = factor.position;
        Vec3<T> pull;
        for (int i = at.tracks.pointStart[point]; i < at.tracks.pointStart[point + 1]; ++i) {
            const Frame<T>& frame = at.frames[at.tracks.cameraOf[i]];
            const Derivatives<T> d = differentiate(frame.camera, position, at.scales[i]);
            pull += d.byPoint.transposedTimes(d.times(frame.step));
        }
        responses[point] = {position, factor.backward(factor.forward(pull))};
    }
};

}  // namespace maquette::bundle
