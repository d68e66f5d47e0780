#include "core/sfm/extension.h"

#include <algorithm>
#include <map>

#include "core/base/statistics.h"
#include "core/bundle/bundle.h"
#include "core/sfm/diagnosis.h"
#include "core/sfm/flight_lines.h"
#include "core/sfm/noise.h"
#include "core/sfm/scene_snapshot.h"

namespace maquette::sfm {
namespace {

/// All new photos are adjusted whenever they have doubled; in between, only the newest are.
constexpr std::size_t kGrowthOfNewPhotos = 2;
/// Few cameras move, so each can have many points.
constexpr int kPointsPerPhoto = 4000;

/// Other settings, or another back end, find other keypoints.
bool hasSameKeypoints(const SparseModel& held, const SfmInput& input) {
    return std::ranges::all_of(held.points, [&](const TiePoint& point) {
        return std::ranges::all_of(point.track, [&](const Observation& seen) {
            const std::vector<Keypoint>& keypoints = input.photos[seen.photo].keypoints;
            return seen.keypoint < 0 ||
                   (seen.keypoint < int(keypoints.size()) && keypoints[seen.keypoint].position == seen.pixel);
        });
    });
}

/// The held points, but for those that the new photos have seen again; then all that the new photos see.
std::vector<TiePoint> mergedPoints(const SparseModel& held, SparseModel now) {
    std::erase_if(now.points, [&](const TiePoint& point) {
        return std::ranges::all_of(point.track,
                                   [&](const Observation& seen) { return held.photos[seen.photo].placed; });
    });
    std::vector<std::tuple<int, float, float>> renewed;
    for (const TiePoint& point : now.points)
        for (const Observation& seen : point.track)
            renewed.emplace_back(seen.photo, seen.pixel.x, seen.pixel.y);
    std::ranges::sort(renewed);
    const auto isGone = [&](const Observation& seen) {
        return !now.photos[seen.photo].placed ||
               std::ranges::binary_search(renewed, std::tuple(seen.photo, seen.pixel.x, seen.pixel.y));
    };
    std::vector<TiePoint> points;
    for (const TiePoint& point : held.points)
        if (std::ranges::none_of(point.track, isGone)) points.push_back(point);
    std::ranges::move(now.points, std::back_inserter(points));
    return points;
}

/// The held photos that share one first guess at their lens.
struct Siblings {
    std::vector<int> photos;
    bool areParted = false;  ///< The solve has given each a lens of its own,
    LensFreedom differ;      ///< with these numbers.
};

std::map<int, Siblings> siblingsByGuess(const SparseModel& held, const SfmInput& input) {
    std::map<int, Siblings> all;
    for (int photo = 0; photo < int(held.photos.size()); ++photo) {
        if (!held.photos[photo].placed) continue;
        Siblings& own = all[input.photos[photo].lens];
        own.photos.push_back(photo);
        const Lensd &first = held.lensOf(own.photos.front()), &lens = held.lensOf(photo);
        own.areParted |= &first != &lens || lens.rolls;
        own.differ.focal |= lens.fx != first.fx;
        own.differ.principal |= lens.cx != first.cx;
        own.differ.k1 |= lens.k1 != first.k1;
        own.differ.spin |= lens.rolls && !lens.travels;
    }
    return all;
}

}  // namespace

Extension::Extension(Backend& backend, const SfmInput& input, const SparseModel& held)
    : backend_(backend), input_(input), held_(held), registrar_(int(input.photos.size())) {}

StepRecord Extension::step(const SfmOptions& options, const AdjusterOptions& adjuster, Watch watch) {
    options_ = options;
    adjuster_ = adjuster;
    joined_.clear();
    StepRecord record{.phase = (this->*next_)()};
    if (!joined_.empty()) record.photo = joined_.front();
    record.values = {{"photos", scene_.placedCount()}, {"points", scene_.pointCount()}};
    const int open = int(input_.photos.size()) - held_.placedCount();
    record.progress = finished() ? 1 : float(added_.size()) / float(open + 1);
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(backend_, scene_, input_, joined_);
    return record;
}

PointLimits Extension::limits(double maxSigmas) const {
    return {options_.maxErrorPx, maxSigmas, radians(options_.minAngleDegrees)};
}

/// The held lenses come first. A new photo takes that of its siblings, or a copy of the nearest one's.
void Extension::shareLenses() {
    const std::vector<Lensd> plain = std::exchange(scene_.lenses, held_.lenses);
    const std::vector<LensFreedom> plainFreedoms =
        std::exchange(scene_.freedoms, std::vector<LensFreedom>(held_.lenses.size()));
    scene_.guesses.clear();
    for (const Lensd& lens : held_.lenses) scene_.guesses.push_back({lens, LensTrust::Calibrated});
    const auto add = [&](const LensGuess& guess, const Lensd& lens, const LensFreedom& freedom) {
        scene_.guesses.push_back(guess);
        scene_.lenses.push_back(lens);
        scene_.freedoms.push_back(freedom);
        return int(scene_.lenses.size()) - 1;
    };
    const std::map<int, Siblings> siblings = siblingsByGuess(held_, input_);
    std::map<int, int> newLenses;
    for (int photo = 0; photo < int(input_.photos.size()); ++photo) {
        PhotoPose& pose = scene_.photos[photo];
        const int guess = input_.photos[photo].lens;
        if (held_.photos[photo].placed) {
            pose = held_.photos[photo];
            scene_.guesses[pose.lens] = input_.lenses[guess];
        } else if (!siblings.contains(guess)) {
            if (!newLenses.contains(guess))
                newLenses[guess] = add(input_.lenses[guess], plain[guess], plainFreedoms[guess]);
            pose.lens = newLenses.at(guess);
        } else if (const auto& [photos, areParted, differ] = siblings.at(guess); !areParted) {
            pose.lens = held_.photos[photos.front()].lens;
        } else {
            Lensd lens = held_.lensOf(*std::ranges::lower_bound(photos.begin(), photos.end() - 1, photo));
            lens.spin = lens.travel.velocity = {};
            pose.lens = add({lens, differ.focal ? LensTrust::Unknown : LensTrust::Fixed, differ.principal},
                            lens, differ);
        }
    }
}

const char* Extension::start() {
    scene_ = emptyScene(input_);
    shareLenses();
    rebuildTracks(scene_, input_, limits());
    next_ = &Extension::grow;
    return "triangulate";
}

void Extension::adjust(const std::vector<int>& moving, double costTolerance) {
    Adjustment adjustment = adjustmentOf(scene_, {.pointsPerPhoto = kPointsPerPhoto,
                                                  .iterations = kFineIterations,
                                                  .costTolerance = costTolerance,
                                                  .moving = moving});
    for (const int photo : moving)
        adjustment.problem.lenses[scene_.photos[photo].lens].free =
            scene_.freedoms[scene_.photos[photo].lens];
    configure(adjustment, adjuster_);
    BundleSolver solver(backend_, adjustment.problem, adjustment.options);
    solver.runToEnd();
    solver.writeTo(adjustment.problem);
    apply(adjustment, scene_);
    // What an adjustment holds may still come back rounded.
    std::ranges::copy(held_.lenses, scene_.lenses.begin());
    for (std::size_t photo = 0; photo < held_.photos.size(); ++photo)
        if (held_.photos[photo].placed) scene_.photos[photo] = held_.photos[photo];
}

const char* Extension::grow() {
    joined_ = registrar_.placeBatch(scene_, options_);
    if (joined_.empty()) {
        next_ = added_.empty() ? &Extension::finish : &Extension::tighten;
        return "join";
    }
    added_.insert(added_.end(), joined_.begin(), joined_.end());
    PointLimits loose = limits();
    loose.maxErrorPx *= kNewPhotoSlack;
    triangulateIn(scene_, joined_, loose);
    const bool takesAll = added_.size() >= kGrowthOfNewPhotos * addedAtLastAdjustment_;
    if (takesAll) {
        addedAtLastAdjustment_ = added_.size();
        registrar_.forgetFailures();
    }
    adjust(takesAll ? added_ : joined_, kRoughTolerance);
    triangulateIn(scene_, takesAll ? added_ : joined_, limits());
    return "join";
}

/// New lenses that travel get their velocities, in the unit of time that the held ones have.
void Extension::setTravel() {
    if (std::ranges::none_of(held_.lenses, &Lensd::travels)) return;
    std::vector<double> ratios;
    const std::vector<Vec3d> velocities = velocitiesOf({scene_.lenses, scene_.photos}, input_.timesS());
    for (int photo = 0; photo < int(velocities.size()); ++photo)
        if (held_.photos[photo].placed && held_.lensOf(photo).travels && norm(velocities[photo]) > 0)
            ratios.push_back(norm(held_.lensOf(photo).travel.velocity) / norm(velocities[photo]));
    const double ratio = median(std::move(ratios));
    for (const int photo : added_)
        if (Lensd& lens = scene_.lenses[scene_.photos[photo].lens]; lens.travels)
            lens.travel.velocity = scene_.photos[photo].cameraFromWorld.rotation * velocities[photo] * ratio;
}

const char* Extension::tighten() {
    if (tightenCount_ == 0) {
        setTravel();
        rebuildTracks(scene_, input_, limits());
    } else {
        triangulateIn(scene_, added_, limits(kOutlierSigmas));
    }
    scene_.noise = measureNoise(scene_);
    adjust(added_, kFineTolerance);
    if (++tightenCount_ == kTightenRounds) next_ = &Extension::finish;
    return "tighten";
}

const char* Extension::finish() {
    scene_.noise = measureNoise(scene_);
    triangulate(scene_, limits(kOutlierSigmas));
    if (dropUnsupported(scene_, options_)) triangulate(scene_, limits(kOutlierSigmas));
    result_ = resultOf({scene_}, input_, options_);
    SparseModel& model = result_.model;
    fitNearness(model);
    std::ranges::copy(held_.lenses, model.lenses.begin());
    if (hasSameKeypoints(held_, input_)) model.points = mergedPoints(held_, model);
    next_ = nullptr;
    return "finish";
}

}  // namespace maquette::sfm
