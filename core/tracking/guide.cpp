#include "core/tracking/guide.h"

#include "core/base/statistics.h"
#include "core/sfm/similarity_fit.h"
#include "core/tracking/places.h"

namespace maquette::tracking {
namespace {

constexpr std::size_t kGapsRemembered = 31;
/// No phone's motion is taken to be more exact than this.
constexpr double kLeastTurnGap = radians(0.05), kLeastShiftGapM = 0.001;
/// A phone makes its depth image from a few hundred rays, and errs by bending it as a whole. So an alignment
/// is worth about this many measurements, though it sums over every pixel.
constexpr double kIndependentDepths = 3;
/// Those errors also turn an alignment, by about this share of its change of view. That much of a gap is not
/// held against the phone, which has a gyroscope.
constexpr double kAlignmentTurnShare = 0.05;
/// Sound alignments do not err by this change of view from frame to frame, so larger gaps are the phone's.
constexpr double kRoughGap = radians(0.7);
/// Within this change of view, or this many usual gaps, a difference is noise. Beyond, one of the two is
/// wrong.
constexpr double kLeastConflict = radians(3.0), kConflictGaps = 4;
/// A path's errors wander, so however many its poses are, only about so many are independent.
constexpr double kIndependentPoses = 10;
/// A path tells a scale if it spreads over this share of the scene's distance, and fits to this share of its
/// spread.
constexpr double kLeastSpread = 0.03, kMostRoughness = 0.25;

double usualOf(const std::deque<double>& gaps, double least) {
    return maxOf(median(std::vector(gaps.begin(), gaps.end())), least);
}

}  // namespace

bool Guide::knows(int from, int to) const {
    return from >= 0 && maxOf(from, to) < std::ssize(poses_) && poses_[from] && poses_[to];
}

Rigid3d Guide::motion(int from, int to) const {
    return inverse(*poses_[from]) * *poses_[to];
}

double Guide::usualGap() const {
    return std::hypot(usualOf(turnGaps_, kLeastTurnGap),
                      usualOf(shiftGapsM_, kLeastShiftGapM) / sensor_.typicalDepthM);
}

icp::Fit Guide::fit(int from, int to, bool isBesideSound) const {
    const double trust = isBesideSound ? 1 / (1 + square(square(usualGap() / kRoughGap))) : 1;
    // A gap is shared among three axes.
    const double weight =
        3 * trust * sensor_.depthCamera.width * sensor_.depthCamera.height / kIndependentDepths;
    icp::Fit fit{.targetFromSource = motion(from, to).as<float>(), .sums = {}};
    for (int axis = 0; axis < 3; ++axis) {
        fit.sums[icp::slotOf(axis, axis)] = float(weight / square(usualOf(turnGaps_, kLeastTurnGap)));
        fit.sums[icp::slotOf(axis + 3, axis + 3)] =
            float(weight / square(usualOf(shiftGapsM_, kLeastShiftGapM)));
    }
    return fit;
}

bool Guide::agrees(int from, int to, const Rigid3d& measured) const {
    return viewChange(motion(from, to), measured, sensor_.typicalDepthM) <
           maxOf(kLeastConflict, kConflictGaps * usualGap());
}

void Guide::learn(int from, int to, const Rigid3d& measured) {
    const Rigid3d gap = inverse(motion(from, to)) * measured;
    const double ownTurnGap = kAlignmentTurnShare * viewChange({}, measured, sensor_.typicalDepthM);
    turnGaps_.push_back(std::sqrt(maxOf(squaredNorm(axisAngleOf(gap.rotation)) - square(ownTurnGap), 0.0)));
    shiftGapsM_.push_back(norm(gap.translation));
    if (turnGaps_.size() <= kGapsRemembered) return;
    turnGaps_.pop_front();
    shiftGapsM_.pop_front();
}

bool Guide::isTrusted() const {
    constexpr std::size_t kFewestToJudge = 3;
    return turnGaps_.size() < kFewestToJudge || usualGap() < kLeastConflict;
}

std::optional<PathFit> fitPath(const GivenPoses& given, const GivenPoses& tracked, double typicalDepthM) {
    std::vector<std::pair<Rigid3d, Rigid3d>> pairs;
    for (std::size_t frame = 0; frame < given.size(); ++frame)
        if (given[frame] && tracked[frame]) pairs.emplace_back(*given[frame], *tracked[frame]);
    if (pairs.empty()) return {};
    const auto count = double(pairs.size());
    // The cameras' axes tell the turn even where the path is short or straight.
    Mat3d turns{};
    Vec3d givenMiddle, ownMiddle;
    for (const auto& [theirs, own] : pairs) {
        turns = turns + theirs.rotation * transposed(own.rotation);
        givenMiddle += theirs.translation / count;
        ownMiddle += own.translation / count;
    }
    const Mat3d rotation = bestRotation(turns);
    double givenSpread = 0, ownSpread = 0, shared = 0;
    for (const auto& [theirs, own] : pairs) {
        givenSpread += squaredNorm(theirs.translation - givenMiddle) / count;
        ownSpread += squaredNorm(own.translation - ownMiddle) / count;
        shared += dot(theirs.translation - givenMiddle, rotation * (own.translation - ownMiddle)) / count;
    }
    double scale = 1;
    if (shared > 0 && ownSpread > square(kLeastSpread * typicalDepthM)) {
        const double best = shared / ownSpread, misfit = givenSpread - best * shared;
        const double variance = misfit / ownSpread / minOf(count, kIndependentPoses);
        if (misfit < square(kMostRoughness) * givenSpread && square(best - 1) > variance)
            scale = best - variance / (best - 1);
    }
    const Similarity fit{scale, rotation, givenMiddle - rotation * ownMiddle * scale};
    std::vector<double> shifts, angles;
    for (const auto& [theirs, own] : pairs) {
        shifts.push_back(norm(fit * own.translation - theirs.translation));
        angles.push_back(norm(axisAngleOf(transposed(theirs.rotation) * rotation * own.rotation)));
    }
    return PathFit{fit, median(shifts), median(angles)};
}

}  // namespace maquette::tracking
