#include "core/sfm/frame_fit.h"

#include <algorithm>

namespace maquette {
namespace {

/// The rotation nearest to a sum of rotations that are alike, by Newton's iteration for the polar factor.
Mat3d nearestRotation(Mat3d sum) {
    for (int iteration = 0; iteration < 30; ++iteration) sum = (sum + transposed(inverse(sum))) * 0.5;
    return sum;
}

struct Fit {
    Similarity targetFromSource;
    double sourceRadius = 0;
};

Fit fitAll(const std::vector<CameraTwice>& cameras, bool keepsScale) {
    const auto count = double(cameras.size());
    Mat3d turns;
    Vec3d targetMiddle, sourceMiddle;
    for (const auto& [target, source] : cameras) {
        turns = turns + transposed(target.rotation) * source.rotation;
        targetMiddle += target.centre() / count;
        sourceMiddle += source.centre() / count;
    }
    double targetSquares = 0, sourceSquares = 0;
    for (const auto& [target, source] : cameras) {
        targetSquares += squaredNorm(target.centre() - targetMiddle);
        sourceSquares += squaredNorm(source.centre() - sourceMiddle);
    }
    const double scale = keepsScale ? 1 : std::sqrt(targetSquares / sourceSquares);
    const Mat3d rotation = nearestRotation(turns * (1 / count));
    return {{scale, rotation, targetMiddle - rotation * sourceMiddle * scale},
            std::sqrt(sourceSquares / count)};
}

/// 1 is the limit.
double misfitOf(const CameraTwice& camera, const Fit& fit, const FrameTolerance& tolerance) {
    constexpr double kRounding = 1e-9;
    const Similarity& frame = fit.targetFromSource;
    const Mat3d turn = camera.fromTarget.rotation * frame.rotation * transposed(camera.fromSource.rotation);
    const double angle = std::acos(clampTo((trace(turn) - 1) / 2, -1.0, 1.0));
    const double shift = norm(frame * camera.fromSource.centre() - camera.fromTarget.centre()) / frame.scale;
    const double allowed = std::max({tolerance.spread * fit.sourceRadius, tolerance.distance, kRounding});
    return std::isfinite(angle + shift) ? maxOf(angle / radians(tolerance.degrees), shift / allowed)
                                        : HUGE_VAL;
}

}  // namespace

std::optional<Similarity> fitFrame(std::vector<CameraTwice> cameras, const FrameTolerance& tolerance) {
    const double quorum = tolerance.quorum * double(cameras.size());
    while (double(cameras.size()) > quorum && cameras.size() >= (tolerance.keepsScale ? 1 : 2)) {
        const Fit fit = fitAll(cameras, tolerance.keepsScale);
        const auto misfit = [&](const CameraTwice& camera) { return misfitOf(camera, fit, tolerance); };
        if (misfit(std::ranges::max(cameras, {}, misfit)) <= 1) return fit.targetFromSource;
        // A few at a time, since the worst ones pull the others out of place.
        std::ranges::stable_sort(cameras, {}, misfit);
        cameras.resize(cameras.size() - 1 - cameras.size() / 32);
    }
    return {};
}

}  // namespace maquette
