#include "core/sfm/absolute_pose.h"

#include <optional>

#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/sfm/least_squares.h"
#include "core/sfm/p3p.h"

namespace maquette::sfm {
namespace {

/// The search takes at most this many landmarks, which bounds its cost; its result is judged on all.
constexpr std::size_t kSampleSize = 400;

Vec2d residualPx(const AbsolutePose& pose, const Landmark& landmark) {
    const Vec3d inCamera = pose.cameraFromWorld * landmark.position;
    return pose.lens.faces(inCamera) ? pose.lens.residual(inCamera, landmark.pixel) : Vec2d{1e6, 1e6};
}

/// It stops counting once the score cannot reach `toBeat`.
AbsolutePose judged(AbsolutePose pose, const std::vector<Landmark>& landmarks, double maxErrorPx,
                    double toBeat = 0) {
    vectorised([&] {
        int inliers = 0;
        double score = 0;
        for (std::size_t i = 0; i < landmarks.size() && score + double(landmarks.size() - i) > toBeat; ++i) {
            const double error = squaredNorm(residualPx(pose, landmarks[i])) / square(maxErrorPx);
            if (!(error < 1)) continue;
            ++inliers;
            score += 1 - error;
        }
        pose.inlierCount = inliers;
        pose.score = score;
    });
    return pose;
}

AbsolutePose refined(const AbsolutePose& start, const std::vector<Landmark>& landmarks,
                     const AbsolutePoseOptions& options) {
    // A pose from three points is rough, so it is refined on landmarks this much farther off too.
    constexpr double kNearFactor = 3;
    std::vector<Landmark> near;
    for (const Landmark& landmark : landmarks)
        if (norm(residualPx(start, landmark)) < kNearFactor * options.maxErrorPx) near.push_back(landmark);
    const auto moved = [&](const AbsolutePose& pose, const std::array<double, 7>& step) {
        const Rigid3d motion{rotationFromAxisAngle(Vec3d{step[0], step[1], step[2]}),
                             {step[3], step[4], step[5]}};
        return AbsolutePose{motion * pose.cameraFromWorld,
                            options.findFocal ? zoomed(pose.lens, std::exp(step[6])) : pose.lens};
    };
    const auto residual = [&](const AbsolutePose& pose, int i) { return residualPx(pose, near[i]); };
    AbsolutePose best;
    vectorised(
        [&] { best = minimize<7>(start, int(near.size()), moved, residual, options.maxErrorPx / 2, 6); });
    return judged(best, landmarks, options.maxErrorPx);
}

/// How many samples of three hold one free of outliers, but for once in ten thousand times.
double trialsFor(int inlierCount, int count) {
    const double clean = std::pow(double(inlierCount) / count, 3);
    return std::log(1e-4) / std::log(1 - clampTo(clean, 1e-9, 0.999));
}

AbsolutePose search(const std::vector<Landmark>& landmarks, const Lensd& lens,
                    const AbsolutePoseOptions& options) {
    constexpr int kMinTrials = 30;
    const int count = int(landmarks.size());
    std::vector<Vec3d> rays;
    for (const Landmark& landmark : landmarks) rays.push_back(lens.bearing(landmark.pixel));
    Random random(options.seed);
    AbsolutePose best{.lens = lens};
    double bestRawScore = 3;  // Any pose fits its own three points.
    std::optional<AbsolutePose> unrefined;
    for (int trial = 1; trial <= options.maxTrials; ++trial) {
        const int a = random.below(count), b = random.below(count), c = random.below(count);
        const std::array points{landmarks[a].position, landmarks[b].position, landmarks[c].position};
        for (const Rigid3d& pose : solveP3p({rays[a], rays[b], rays[c]}, points)) {
            const AbsolutePose raw = judged({pose, lens}, landmarks, options.maxErrorPx, bestRawScore);
            if (raw.score > bestRawScore) bestRawScore = unrefined.emplace(raw).score;
        }
        // The first trials beat each other all the time, so only the best of them is refined.
        if (trial < minOf(kMinTrials, options.maxTrials)) continue;
        if (unrefined)
            for (const AbsolutePose& candidate : {*unrefined, refined(*unrefined, landmarks, options)})
                if (candidate.score > best.score) best = candidate;
        unrefined.reset();
        if (trial > trialsFor(best.inlierCount, count)) break;
    }
    return best;
}

}  // namespace

AbsolutePose estimateAbsolutePose(const std::vector<Landmark>& landmarks, const Lensd& lens,
                                  const AbsolutePoseOptions& options) {
    if (landmarks.size() < 4) return {.lens = lens};
    const std::vector<Landmark> sample = thinned(landmarks, kSampleSize);
    AbsolutePoseOptions current = options;
    current.findFocal = false;
    AbsolutePose best = search(sample, lens, current);
    if (options.findFocal) {
        // A flat scene seen head-on fits any focal length, so another must be clearly better than the guess.
        constexpr double kClearGain = 1.1, kLuckyInliers = 2, kFarthestZoom = 6;
        double toBeat = kClearGain * best.score + kLuckyInliers;
        current = options;
        current.maxTrials /= 5;
        for (const double factor : {1.0, 0.7, 1.4, 0.5, 2.0, 0.35, 2.8}) {
            const AbsolutePose candidate = search(sample, zoomed(lens, factor), current);
            const bool plausible = std::abs(std::log(candidate.lens.fx / lens.fx)) < std::log(kFarthestZoom);
            if (plausible && candidate.score > toBeat) best = candidate, toBeat = candidate.score;
        }
    }
    return judged(best, landmarks, options.maxErrorPx);
}

}  // namespace maquette::sfm
