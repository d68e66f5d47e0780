#include "core/icp/projective.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/snapshot.h"

namespace maquette::icp {
namespace {

constexpr int kCoarsest = kPyramidLevels - 1;
constexpr int kSnapshotColumns = 160;
constexpr float kGreyNoise = 3.5f;  ///< The deviation that a grey value is taken to have, of 255.

float correlationOf(const Assess::Sum& sum) {
    constexpr float kFlatVariance = 25;  // Keeps noise on a bare surface from counting as disagreement.
    const float count = maxOf(sum[Assess::kGreys], 1.0f), a = sum[Assess::kA] / count,
                b = sum[Assess::kB] / count;
    const float variances = (sum[Assess::kAa] / count - a * a) * (sum[Assess::kBb] / count - b * b);
    return (sum[Assess::kAb] / count - a * b + kFlatVariance) /
           (std::sqrt(maxOf(variances, 0.0f)) + kFlatVariance);
}

}  // namespace

std::vector<Setting> ProjectiveOptions::settings() {
    return {
        integerSetting("track.coarse_iterations", coarseIterations, 0, 100,
                       "ICP iterations on the depth images at quarter size."),
        integerSetting("track.middle_iterations", middleIterations, 0, 100, "ICP iterations at half size."),
        integerSetting("track.fine_iterations", fineIterations, 0, 100, "ICP iterations at full size."),
        realSetting("track.max_distance", maxDistanceM, 0.001, 10,
                    "Points farther apart than this many metres are not paired."),
        realSetting("track.max_angle", maxAngleDegrees, 1, 89,
                    "Points whose normals differ by more than this many degrees are not paired."),
        realSetting("track.color_weight", colorWeight, 0, 1000,
                    "How much colour counts beside shape; 0 aligns by shape alone."),
        realSetting(
            "track.tolerance", toleranceM, 0, 0.1,
            "A level ends early once a step moves less than this many metres; 0 runs every iteration.")};
}

ProjectiveIcp::ProjectiveIcp(Backend& backend, const DepthPyramid& source, const DepthPyramid& target,
                             const Rigid3f& guess, const ProjectiveOptions& options)
    : backend_(backend),
      source_(source),
      target_(target),
      guess_(guess),
      options_(options),
      state_(backend, 1) {
    const Pinhole a = source.level(0).camera, b = target.level(0).camera;
    require(a.width == b.width && a.height == b.height, "aligned depth images have one size");
}

PairRules ProjectiveIcp::rulesFor(int level) const {
    // Coarse levels forgive large residuals, since the poses are still far apart there.
    constexpr float kSoftness[kPyramidLevels] = {1.5f, 4, 12};
    return {source_.level(level),
            target_.level(level),
            square(options_.maxDistanceM),
            std::cos(radians(options_.maxAngleDegrees)),
            kSoftness[level],
            options_.colorWeight / square(kGreyNoise)};
}

StepRecord ProjectiveIcp::step(Watch watch) {
    require(!finished_, "a finished solver is not stepped");
    const int coarse = options_.coarseIterations, middle = coarse + options_.middleIterations,
              all = middle + options_.fineIterations;
    const Align align{.levels = {rulesFor(0), rulesFor(1), rulesFor(2)},
                      .ends = {all, middle, coarse},
                      .toleranceM = options_.toleranceM,
                      .maxSteps = watch == Watch::None ? all : 1,
                      .resume = std::exchange(started_, true),
                      .start = guess_,
                      .state = state_};
    runTuned(backend_, align);
    if (watch == Watch::None) {
        finished_ = true;
        return {.phase = "icp", .progress = 1};
    }
    const AlignState now = state_.downloadOne(0);
    finished_ = align.finished(now.iteration);
    return {.phase = "icp",
            .progress = finished_ ? 1 : float(now.iteration) / float(all),
            .values = {{"error", rmsError(now.sums)},
                       {"inliers", now.sums[kInlierSlot]},
                       {"unconstrained", fit().unconstrained},
                       {"level", now.level}},
            .snapshot = watch == Watch::Snapshots ? snapshot({}) : nullptr};
}

Fit ProjectiveIcp::fit() const {
    const PairRules rules = rulesFor(kCoarsest);
    Buffer<Assess::Sum> total(backend_, 1);
    sumOver(backend_, rules.source.camera.width * rules.source.camera.height, Assess{rules, state_},
            total.span());
    const Assess::Sum sum = total.downloadOne(0);
    const AlignState now = state_.downloadOne(0);
    MotionSums shared;
    std::copy_n(sum.values, MotionSums::kCount, shared.values);
    return {.targetFromSource = now.targetFromSource,
            .sums = now.sums,
            .overlap = sum[Assess::kClose] / maxOf(sum[Assess::kMeasured], 1.0f),
            .agreement = sum[Assess::kClose] / maxOf(sum[Assess::kLanded], 1.0f),
            .likeness = correlationOf(sum),
            .unconstrained = freeMotionsOf(shared)};
}

std::shared_ptr<Snapshot> ProjectiveIcp::snapshot(const Rigid3f& worldFromTarget) const {
    const AlignState now = state_.downloadOne(0);
    const PairRules rules = rulesFor(now.level);
    const int stride = ceilDiv(rules.source.camera.width, kSnapshotColumns);
    const int columns = rules.source.camera.width / stride, rows = rules.source.camera.height / stride;
    const std::size_t count = std::size_t(columns) * rows;
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "icp";
    forEachPixel(backend_, columns, rows,
                 DrawPairs{rules, state_, worldFromTarget, stride, columns,
                           snapshot->reserve<Vec3f>(backend_, "source", count),
                           snapshot->reserve<Vec3f>(backend_, "target", count),
                           snapshot->reserve<Vec3f>(backend_, "partners", count),
                           snapshot->reserve<float>(backend_, "residuals", count),
                           snapshot->reserve<PairFate>(backend_, "fates", count)});
    snapshot->add(backend_, "pose", std::vector{worldFromTarget * now.targetFromSource});
    return snapshot;
}

Fit alignProjectively(Backend& backend, const DepthPyramid& source, const DepthPyramid& target,
                      const Rigid3f& guess, const ProjectiveOptions& options) {
    ProjectiveIcp solver(backend, source, target, guess, options);
    solver.runToEnd();
    return solver.fit();
}

}  // namespace maquette::icp
