// A frame is aligned from a guess of constant velocity. It is lost if too little of it lies on the target or
// their greys disagree, and ill-conditioned if it could slide; neither kind enters the model. A poor fit is
// tried again with wide gates, then by features against the last frame and all places, and then by shape. Two
// frames that fit each other but nothing earlier start an island, and the largest island is the result.
// Images are read when they are needed, so memory follows the surface seen, and not the frames.
#include "core/tracking/tracker.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/snapshot.h"

namespace maquette::tracking {
namespace {

/// The model is rendered anew when the view has changed by this much, or after this many frames.
constexpr double kReferenceReach = radians(6.0);
constexpr int kLongestReferenceLife = 16;
/// Surface and places that were last seen more stops ago than this may have drifted: the tracker does not
/// lean on them, but closes a loop with them.
constexpr int kRecentStops = 6;
/// An alignment that scores this much less than those before it may have stopped in the wrong place.
constexpr float kSuspiciousDrop = 0.15f;
constexpr double kSamePose = radians(0.3);
constexpr double kDoubtVoxels = 3;
constexpr double kLinkReach = 4 * kPlaceSpacing;
constexpr std::size_t kLinksPerPlace = 8;
constexpr int kRecoveryInliers = 10, kLoopInliers = 20;
constexpr int kPreviewPoints = 60'000;

const char* reasonFor(FrameFate fate) {
    switch (fate) {
    case FrameFate::IllConditioned:
        return "Its pose is ambiguous: it shows only a bare wall, or another shape that slides along itself. "
               "Keep corners or patterns in view.";
    case FrameFate::Detached:
        return "It was tracked, but in a stretch that shares no view with the rest of the recording. Film "
               "the way between the two.";
    default:
        return "Tracking was lost: it fits neither the frames before it nor any place seen earlier. Move the "
               "camera more slowly there.";
    }
}

}  // namespace

std::vector<Setting> TrackOptions::settings() {
    std::vector<Setting> all = icp.settings();
    all.push_back(choiceSetting("track.target", target, {"model", "frame"},
                                "What each frame is aligned to: the fused model, or the frame before."));
    all.push_back(
        flagSetting("track.close_loops", closeLoops,
                    "Recognise places seen earlier, and spread the drift since then over the way."));
    return all;
}

Tracker::Tracker(Backend& backend, const Sensor& sensor, float voxelSizeM, int frameCount,
                 const FrameSource& source, const TrackOptions& options, GivenPoses given)
    : backend_(backend),
      sensor_(sensor),
      voxelSizeM_(voxelSizeM),
      options_(options),
      source_(source),
      guide_(std::move(given), sensor),
      locator_(backend, sensor, source, icpOptions_),
      volume_(backend, sensor.depthCamera, voxelSizeM),
      trajectory_(frameCount),
      frames_(frameCount),
      reference_(backend, sensor.depthCamera) {
    validate(options_.settings());
}

bool Tracker::finished() const {
    return next_ == int(frames_.size()) && toFuseAgain_.empty() &&
           (placesLinked_ == places_.size() || !options_.closeLoops);
}

StepRecord Tracker::step(Watch watch) {
    require(!finished(), "a finished solver is not stepped");
    icpOptions_ = options_.icp;
    icpOptions_.colorWeight *= sensor_.colorTrust;
    StepRecord record;
    if (!toFuseAgain_.empty()) {
        record = fuseAgain();
    } else if (next_ == int(frames_.size())) {
        record = linkPlace();
    } else {
        if (!icp_) frames_[next_].reason = locator_.load(next_);
        if (!icp_ && frames_[next_].reason.empty() && referenceFrame_ >= 0) {
            const bool isGuided = guide_.knows(lastFrame_, next_) && guide_.isTrusted();
            icp_.emplace(backend_, locator_.pyramid(), reference_,
                         guessInReference(isGuided ? guide_.motion(lastFrame_, next_) : lastMotion_));
        }
        if (icp_ && !icp_->finished()) record = iterate(watch);
        if (record.phase.empty() || watch == Watch::None) record = conclude(next_++);
    }
    constexpr float kTrackingShare = 0.9f, kLinkingShare = 0.1f;  // Of the time.
    record.progress = kTrackingShare * float(next_) / float(frames_.size()) +
                      kLinkingShare * float(placesLinked_) / float(maxOf<std::size_t>(places_.size(), 1));
    if (watch == Watch::Snapshots) {
        const auto snapshot = record.phase == "icp"
                                  ? icp_->snapshot(trajectory_.worldFrom(referenceFrame_).as<float>())
                                  : std::make_shared<Snapshot>(Snapshot{.kind = "track"});
        addScene(*snapshot);
        record.snapshot = snapshot;
    }
    return record;
}

Rigid3f Tracker::guessInReference(const Rigid3d& lastFromFrame) const {
    return (inverse(trajectory_.worldFrom(referenceFrame_)) * trajectory_.worldFrom(lastFrame_) *
            lastFromFrame)
        .as<float>();
}

StepRecord Tracker::iterate(Watch watch) {
    icp_->options() = icpOptions_;
    StepRecord record = icp_->step(minOf(watch, Watch::Steps));
    record.photo = next_;
    return record;
}

StepRecord Tracker::conclude(int frame) {
    StepRecord record{.phase = "frame", .photo = frame};
    TrackedFrame& outcome = frames_[frame];
    if (!outcome.reason.empty()) {
        outcome.fate = FrameFate::Unusable;
    } else if (!icp_) {
        outcome.fate = FrameFate::Tracked;
        trajectory_.startIsland(frame);
        takeIn(frame, true);
    } else {
        const Location first{referenceFrame_, icp_->fit()};
        const bool isGuided = guide_.knows(lastFrame_, frame);
        const bool isVouchedFor = isGuided && guide_.isTrusted() && first.matches() &&
                                  guide_.agrees(lastFrame_, frame, *motionTo(first));
        const Location location = isVouchedFor ? first : search(first);
        icp_.reset();
        const bool isPlaced = isGuided && follow(frame, location);
        if (!isPlaced && location.isSound()) accept(frame, location);
        if (!outcome.hasPose()) {
            outcome.fate = location.matches() ? FrameFate::IllConditioned : FrameFate::Lost;
            strayFrame_ = frame;
        }
        record.values = {{"error", icp::rmsError(location.fit.sums)},
                         {"inliers", location.fit.sums[icp::kInlierSlot]},
                         {"unconstrained", location.fit.unconstrained},
                         {"agreement", location.fit.agreement}};
    }
    record.values.emplace_back("tracked", outcome.hasPose() ? 1 : 0);
    return record;
}

// Ever dearer ways, until one fits as well as frames usually do.
Location Tracker::search(const Location& first) {
    Location best = first;
    const auto rank = [](const Location& location) {
        return std::tuple(location.isSound(), location.matches(), location.score());
    };
    const auto settles = [&](const Location& candidate) {
        // A frame is as good a target as the model only if it fits clearly better.
        const float margin = candidate.target == referenceFrame_ ? 0 : kSuspiciousDrop;
        if (rank(candidate) > std::tuple(best.isSound(), best.matches(), best.score() + margin))
            best = candidate;
        return fitsAsUsual(best);
    };
    if (settles(first)) return best;
    const Location second{referenceFrame_, locator_.reach(reference_, guessInReference({}))};
    const double gap = viewChange(first.fit.targetFromSource.as<double>(),
                                  second.fit.targetFromSource.as<double>(), sensor_.typicalDepthM);
    // Two starts that end in one place vouch for each other.
    const bool isConfirmed =
        gap < kSamePose && second.isSound() && second.score() > usualScore_ - 2 * kSuspiciousDrop;
    if (settles(second) || isConfirmed) return best;

    const Location beside = locator_.locateBeside(lastFrame_);
    if (beside.isSound()) {
        const Rigid3f guess = guessInReference(beside.fit.targetFromSource.as<double>());
        settles({referenceFrame_,
                 icp::alignProjectively(backend_, locator_.pyramid(), reference_, guess, icpOptions_)});
        if (settles(beside)) return best;
    }
    std::vector<const Landmarks*> places;
    for (const Place& place : places_) places.push_back(&place.landmarks);
    if (const auto recognised = locator_.locateAmong(places, kRecoveryInliers)) settles(*recognised);
    if (const auto alike = best.matches() ? std::nullopt : locator_.locateByShape(places)) settles(*alike);
    if (!best.isSound() && strayFrame_ >= 0) settles(locator_.locateBeside(strayFrame_));
    return best;
}

bool Tracker::fitsAsUsual(const Location& location) const {
    return location.isSound() && location.score() > usualScore_ - kSuspiciousDrop;
}

/// From the last frame; nothing if the two are not tied together.
std::optional<Rigid3d> Tracker::motionTo(const Location& location) const {
    if (location.target < 0 || trajectory_.islandOf(location.target) != trajectory_.islandOf(lastFrame_))
        return {};
    return inverse(trajectory_.worldFrom(lastFrame_)) * trajectory_.worldFrom(location.target) *
           location.fit.targetFromSource.as<double>();
}

bool Tracker::beatsGuide(const Location& location, int frame) const {
    icp::ProjectiveOptions still = icpOptions_;
    still.coarseIterations = 1;
    still.middleIterations = still.fineIterations = 0;
    const Location guided{referenceFrame_,
                          icp::alignProjectively(backend_, locator_.pyramid(), reference_,
                                                 guessInReference(guide_.motion(lastFrame_, frame)), still)};
    return guided.score() < location.score() - kSuspiciousDrop;
}

// Where the two agree, each counts by its stiffness, so the guide holds what slides. Where they conflict, a
// good alignment that fits clearly better wins, since a phone's path jumps when it finds itself again.
bool Tracker::follow(int frame, const Location& location) {
    const std::optional<Rigid3d> measured = location.matches() ? motionTo(location) : std::nullopt;
    const bool agrees = measured && guide_.agrees(lastFrame_, frame, *measured);
    const bool isGood = !agrees && fitsAsUsual(location) && beatsGuide(location, frame);
    if (measured && location.isSound() && (agrees || isGood)) guide_.learn(lastFrame_, frame, *measured);
    if (agrees && guide_.isTrusted()) {
        accept(frame, location, true);
        return true;
    }
    if (isGood || !guide_.isTrusted()) return false;
    trajectory_.attach(frame, lastFrame_, guide_.fit(lastFrame_, frame));
    frames_[frame].fate = FrameFate::Guided;
    lastMotion_ = {};
    takeIn(frame, true);
    return true;
}

void Tracker::accept(int frame, const Location& location, bool isSteadied) {
    constexpr float kWornOverlap = 0.5f;     // A reference that shows less of the frame is renewed.
    constexpr float kScoreFollowing = 0.3f;  // The usual score is that of the last few frames.
    const bool isUsual = location.target == referenceFrame_;
    if (trajectory_.islandOf(location.target) < 0) {
        trajectory_.startIsland(location.target);
        frames_[location.target].fate = FrameFate::Recovered;
    }
    trajectory_.attach(frame, location.target, location.fit);
    if (isSteadied) trajectory_.steady(frame, lastFrame_, guide_.fit(lastFrame_, frame, location.isSound()));
    frames_[frame].fate = isUsual ? FrameFate::Tracked : FrameFate::Recovered;
    const Rigid3d motion = inverse(trajectory_.worldFrom(lastFrame_)) * trajectory_.worldFrom(frame);
    const bool sameIsland = trajectory_.islandOf(frame) == trajectory_.islandOf(lastFrame_);
    lastMotion_ = sameIsland && lastFrame_ == frame - 1 && (isUsual || location.target == lastFrame_)
                      ? motion
                      : Rigid3d();
    const bool isWearing =
        location.fit.overlap < kWornOverlap || location.score() < usualScore_ - kSuspiciousDrop / 3;
    usualScore_ += kScoreFollowing * (location.score() - usualScore_);
    takeIn(frame, !isUsual || isWearing);
}

void Tracker::takeIn(int frame, bool mustRenew) {
    const bool newIsland = lastFrame_ < 0 || trajectory_.islandOf(frame) != trajectory_.islandOf(lastFrame_);
    const auto changeSince = [&](int other) {
        return viewChange(trajectory_.worldFrom(other), trajectory_.worldFrom(frame), sensor_.typicalDepthM);
    };
    const bool leavesAModel = newIsland && lastFrame_ >= 0;
    lastFrame_ = frame;
    strayFrame_ = -1;
    if (newIsland || changeSince(lastStopFrame_) > kPlaceSpacing) stopAt(frame);
    if (leavesAModel) rebuildModel();
    if (!toFuseAgain_.empty()) return;

    volume_.fuse(locator_.frame(), trajectory_.worldFrom(frame).as<float>(), stopCount_,
                 stopCount_ - kRecentStops);
    preview_.reset();
    // Where only some frames have colour, those make the better references.
    const bool hasColor = !locator_.frame().color.pixels.empty();
    const bool isDue = hasColor == referenceHasColor_ ? ++referenceUses_ >= referenceLife_ : hasColor;
    if (mustRenew || options_.target == TrackTarget::Frame || isDue ||
        changeSince(referenceFrame_) > kReferenceReach)
        renewReference(frame);
}

// The shape comes from the model. The colour comes from the frame, since the voxels' is blurred.
void Tracker::renewReference(int frame) {
    if (options_.target == TrackTarget::Frame)
        reference_.build(locator_.frame().depth.pixels, locator_.frame().color.pixels);
    else
        reference_.build(
            volume_.render(trajectory_.worldFrom(frame).as<float>(), locator_.pyramid().filteredDepth()),
            locator_.frame().color.pixels);
    referenceFrame_ = frame;
    referenceHasColor_ = !locator_.frame().color.pixels.empty();
    referenceUses_ = 0;
    referenceLife_ = minOf(2 * referenceLife_, kLongestReferenceLife);
}

void Tracker::stopAt(int frame) {
    ++stopCount_;
    lastStopFrame_ = frame;
    bool isNewPlace = true;
    std::vector<const Landmarks*> candidates, detached;
    for (const Place& place : places_) {
        const int other = place.landmarks.frame;
        const bool sameIsland = trajectory_.islandOf(other) == trajectory_.islandOf(frame);
        if (!sameIsland || (options_.closeLoops && place.lastStop < stopCount_ - kRecentStops))
            candidates.push_back(&place.landmarks);
        if (!sameIsland) detached.push_back(&place.landmarks);
        const double change =
            viewChange(trajectory_.worldFrom(other), trajectory_.worldFrom(frame), sensor_.typicalDepthM);
        if (sameIsland && change < kPlaceSpacing) isNewPlace = false;
    }
    std::optional<Location> loop = locator_.locateAmong(candidates, kLoopInliers);
    if (!loop) loop = locator_.locateByShape(detached);
    if (isNewPlace) {
        const Landmarks& own = locator_.landmarks();
        places_.push_back({{frame, own.points, own.descriptors.clone(), own.thumbnail}, stopCount_});
    }
    if (!loop) return;
    for (Place& place : places_)
        if (place.landmarks.frame == loop->target) place.lastStop = stopCount_;
    ++loopsClosed_;
    if (trajectory_.tie(frame, loop->target, loop->fit, kDoubtVoxels * voxelSizeM_) < voxelSizeM_) return;
    trajectory_.relax(trajectory_.islandOf(frame));
    rebuildModel();
}

void Tracker::rebuildModel() {
    volume_.clear();
    toFuseAgain_.clear();
    for (const Place& place : places_)
        if (const int frame = place.landmarks.frame;
            frame != lastFrame_ && trajectory_.islandOf(frame) == trajectory_.islandOf(lastFrame_))
            toFuseAgain_.push_back(frame);
    toFuseAgain_.push_back(lastFrame_);
    referenceLife_ = 1;
}

StepRecord Tracker::fuseAgain() {
    const int frame = toFuseAgain_.front();
    toFuseAgain_.pop_front();
    const Rigid3f worldFromCamera = trajectory_.worldFrom(frame).as<float>();
    if (toFuseAgain_.empty()) {
        volume_.fuse(locator_.frame(), worldFromCamera, stopCount_);
        renewReference(frame);
    } else if (const auto images = source_(frame); images->problem.empty()) {
        volume_.fuse(uploadFrame(backend_, sensor_, *images), worldFromCamera, stopCount_);
    }
    preview_.reset();
    return {.phase = "fuse_again", .photo = frame, .values = {{"loops", loopsClosed_}}};
}

// With all poses known, places that overlap need no features to find each other.
StepRecord Tracker::linkPlace() {
    const int frame = places_[placesLinked_++].landmarks.frame, island = trajectory_.largestIsland();
    std::vector<std::pair<double, int>> neighbours;
    for (std::size_t earlier = 0; earlier + 1 < placesLinked_; ++earlier) {
        const int other = places_[earlier].landmarks.frame;
        const double change =
            viewChange(trajectory_.worldFrom(other), trajectory_.worldFrom(frame), sensor_.typicalDepthM);
        if (trajectory_.islandOf(other) == island && change < kLinkReach)
            neighbours.emplace_back(change, other);
    }
    std::sort(neighbours.begin(), neighbours.end());
    neighbours.resize(minOf(neighbours.size(), kLinksPerPlace));
    if (trajectory_.islandOf(frame) != island || !locator_.load(frame).empty()) neighbours.clear();
    int links = 0;
    for (const auto& [change, other] : neighbours) {
        const Rigid3d guess = inverse(trajectory_.worldFrom(other)) * trajectory_.worldFrom(frame);
        if (const auto link = locator_.confirm(other, guess.as<float>())) {
            trajectory_.tie(frame, other, link->fit, kDoubtVoxels * voxelSizeM_);
            ++links;
        }
    }
    if (placesLinked_ == places_.size()) trajectory_.relax(island);
    return {.phase = "link", .photo = frame, .values = {{"links", links}}};
}

void Tracker::addScene(Snapshot& snapshot) {
    std::vector<Rigid3f> poses;
    for (int frame = 0; frame <= lastFrame_; ++frame)
        if (trajectory_.islandOf(frame) == trajectory_.islandOf(lastFrame_))
            poses.push_back(trajectory_.worldFrom(frame).as<float>());
    if (!preview_) preview_ = volume_.cloud(1, kPreviewPoints);
    snapshot.add(backend_, "trajectory", poses);
    snapshot.add(backend_, "model", preview_->positions.span());
    snapshot.add(backend_, "model_colors", preview_->colors.span());
}

TrackResult Tracker::result() const {
    TrackResult result{frames_, loopsClosed_};
    const int island = trajectory_.largestIsland();
    for (int index = 0; index < int(frames_.size()); ++index) {
        TrackedFrame& frame = result.frames[index];
        if (frame.hasPose() && trajectory_.islandOf(index) != island) frame.fate = FrameFate::Detached;
        if (frame.hasPose())
            frame.worldFromCamera = trajectory_.worldFrom(index);
        else if (frame.fate != FrameFate::Unusable)
            frame.reason = reasonFor(frame.fate);
    }
    return result;
}

}  // namespace maquette::tracking
