#include "core/compare/fit.h"

#include "core/align/search.h"
#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/compare/kernels.h"
#include "core/icp/motion_system.h"

namespace maquette::compare {
namespace {

/// As shares of the subject's radius: about what floats resolve, and where a point counts as astray.
constexpr float kResolution = 2e-6f, kAstray = 0.1f;
/// The robust scale ends at this many medians, and shrinks by at most this factor in a round.
constexpr float kMedians = 2, kNarrowing = 0.6f;
/// In resolutions: an offset below the first has no direction, and misfits within the second are equal.
constexpr float kTouching = 10, kEqualMisfits = 100;
/// The share of the points that a radius, and the first robust scale, take in; the rest may be strays.
constexpr double kWithoutStrays = 0.9;
constexpr int kTrialSamples = 1000, kTrialRounds = 20, kGuesses = 4;

std::vector<Rigid3d> searchedPoses(Backend& backend, const Geometry& subject, const Geometry& reference) {
    align::ScanPoints points[] = {align::pointsOf(subject), align::pointsOf(reference)};
    float cell = 0;
    for (const align::ScanPoints& one : points)
        cell += align::cellSizeFor(one.positions, align::kCoarseCells) / 2;
    const align::Scan source = align::prepareScan(backend, align::thinScan(std::move(points[0]), cell), cell);
    const align::Scan target = align::prepareScan(backend, align::thinScan(std::move(points[1]), cell), cell);
    if (!source.usable() || !target.usable()) return {};
    std::vector<Rigid3d> poses = align::searchPoses(backend, source, target, cell, kGuesses, 0);
    for (Rigid3d& pose : poses)
        pose = Rigid3d{.translation = target.middle - reference.origin} * pose *
               Rigid3d{.translation = subject.origin - source.middle};
    return poses;
}

}  // namespace

SurfaceIcp::SurfaceIcp(Backend& backend, const proximity::ShapeTree& reference, std::vector<Vec3f> samples,
                       const Rigid3d& start)
    : backend_(backend),
      reference_(reference),
      samples_(std::move(samples)),
      middle_(medianPoint(samples_)),
      radius_(radiusHolding(samples_, middle_, kWithoutStrays)),
      pose_(start) {}

void SurfaceIcp::iterate() {
    std::vector<Vec3f> moved;
    for (const Vec3f sample : samples_) moved.push_back((pose_ * sample.as<double>()).as<float>());
    const Buffer<Vec3f> points(backend_, moved);
    Buffer<Contact> found(backend_, moved.size());
    const Vec3f centre = (pose_ * middle_.as<double>()).as<float>();
    const float resolution = maxOf(kResolution * (radius_ + norm(centre)), 1e-30f);
    forEach(backend_, points.count(), FindContacts{reference_.view(), points, kTouching * resolution, found});
    const std::vector<Contact> contacts = found.download();

    const auto distance = [](const Contact& contact) { return norm(contact.offset); };
    const float goal = maxOf(kMedians * quantile(contacts, 0.5, distance), resolution);
    scale_ = maxOf(goal, scale_ > 0 ? kNarrowing * scale_ : quantile(contacts, kWithoutStrays, distance));
    icp::MotionSums sums;
    misfit_ = 0;
    for (std::size_t i = 0; i < moved.size(); ++i) {
        const auto& [offset, gradient] = contacts[i];
        const float weight = 1 / square(1 + square(norm(offset) / scale_));
        icp::addResidual(sums, moved[i] - centre, gradient, -dot(offset, gradient), weight);
        misfit_ += minOf(norm(offset), kAstray * radius_) / double(moved.size());
    }
    const icp::Twist twist = icp::solveMotion(sums);
    const float travel = norm(twist.shift) + norm(twist.turn) * radius_;
    constexpr float kStill = 1e-3f;  // Of the robust scale.
    isSettled_ = !std::isfinite(travel) || (scale_ == goal && travel < maxOf(kStill * scale_, resolution));
    if (!std::isfinite(travel)) return;
    const Rigid3d toCentre{.translation = centre.as<double>()};
    pose_ = toCentre * icp::motionOf<double>(twist) * inverse(toCentre) * pose_;
}

Rigid3d bestStart(Backend& backend, const proximity::ShapeTree& tree, const Geometry& subject,
                  const Geometry& reference, const Rigid3d& asItLies) {
    // A symmetric shape fits in several poses, and should be left in the one that is nearest.
    constexpr double kClearlyBetter = 0.85;
    const Vec3f shift = medianPoint(reference.positions) - medianPoint(subject.positions);
    std::vector<Rigid3d> starts{asItLies, {.translation = shift.as<double>()}};
    std::ranges::copy(searchedPoses(backend, subject, reference), std::back_inserter(starts));
    const double noise = kEqualMisfits * kResolution *
                         radiusHolding(subject.positions, medianPoint(subject.positions), kWithoutStrays);
    Rigid3d best = asItLies;
    double least = HUGE_VAL;
    for (const Rigid3d& start : starts) {
        SurfaceIcp trial(backend, tree, thinned(subject.positions, kTrialSamples), start);
        for (int round = 0; round < kTrialRounds && !trial.isSettled(); ++round) trial.iterate();
        if (!(trial.misfit() + noise < kClearlyBetter * least)) continue;
        least = trial.misfit();
        best = trial.pose();
    }
    return best;
}

}  // namespace maquette::compare
