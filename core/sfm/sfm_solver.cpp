// `tracks` chains the matches, `seed` places a first pair, and `join` the other photos in batches, with
// adjustments between. `retrack` chains anew what the cameras bear out, `noise` fits the keypoints' error to
// weigh them by, `lens` tries further terms, and `tighten` drops the outliers. Adjustments take a sample of
// the points, so their cost follows the number of photos rather than of keypoints.
#include "core/sfm/sfm_solver.h"

#include <algorithm>

#include "core/bundle/bundle.h"
#include "core/sfm/diagnosis.h"
#include "core/sfm/lens_trial.h"
#include "core/sfm/noise.h"
#include "core/sfm/registration.h"
#include "core/sfm/scene_snapshot.h"
#include "core/sfm/seed.h"
#include "core/sfm/triangulation.h"

namespace maquette {
namespace {

/// The whole scene is adjusted whenever it has grown by this factor; in between, only the newest photos are.
constexpr double kGrowthBetweenAdjustments = 1.35;
/// The newest are the last two batches, or this many.
constexpr std::size_t kFewestRecent = 24;
/// Seeds that may come to nothing before the search for further parts ends.
constexpr int kMaxBarrenSeeds = 6;
/// An adjustment takes this many points of each photo, which fix its pose many times over. One that decides
/// on a lens takes more where photos are few, up to about so many observations, and the last ones more again.
constexpr int kPointsPerPhoto = 200, kTrialObservations = 40'000, kLastObservations = 200'000;
/// The steps of polishing are not known in advance, so each gets a share of the progress that is left.
constexpr float kProgressOfGrowth = 0.6f, kShareOfAStep = 0.04f;

sfm::AdjustmentPlan growthPlan(std::vector<int> moving = {}) {
    return {.pointsPerPhoto = kPointsPerPhoto,
            .iterations = moving.empty() ? 20 : 5,
            .costTolerance = sfm::kRoughTolerance,
            .moving = moving};
}

sfm::AdjustmentPlan finePlan(int placedCount, int observationBudget) {
    return {.pointsPerPhoto = maxOf(kPointsPerPhoto, observationBudget / placedCount),
            .iterations = sfm::kFineIterations,
            .costTolerance = sfm::kFineTolerance};
}

/// The larger a scene, the less its bending costs, and the smaller a share of the whole cost that is. So
/// past this many photos, damping, rounding and the tolerance must all shrink, or they would leave it bent.
void suitToSize(sfm::Adjustment& adjustment) {
    constexpr double kManyPhotos = 1000;
    const double share = kManyPhotos / double(adjustment.photos.size());
    if (share >= 1) return;
    adjustment.options.precision = Precision::F64;
    adjustment.options.initialDamping *= square(share);
    adjustment.options.costTolerance *= share;
}

/// The lens of the most placed photos, or -1.
int commonestLens(const sfm::Scene& scene) {
    std::vector<int> counts(scene.lenses.size());
    for (const PhotoPose& photo : scene.photos) counts[photo.lens] += photo.placed ? 1 : 0;
    return scene.placedCount() == 0 ? -1 : int(std::ranges::max_element(counts) - counts.begin());
}

}  // namespace

/// Each phase does one step's work, names the phase that follows, and returns its own name.
class SfmSolver::Work {
public:
    Work(Backend& backend, std::shared_ptr<const SfmInput> input, const SfmOptions& initial)
        : options(initial), backend_(backend), sharedInput_(std::move(input)), input_(*sharedInput_) {}

    [[nodiscard]] bool finished() const { return next_ == nullptr; }

    StepRecord step(Watch watch) {
        StepRecord record = adjuster_ ? iterate(watch) : runPhase(watch);
        const float placedShare = float(scene_.placedCount()) / float(input_.photos.size());
        progress_ = maxOf(progress_, kProgressOfGrowth * placedShare);
        if (polishing_) progress_ += (1 - progress_) * kShareOfAStep;
        record.progress = finished() ? 1 : progress_;
        return record;
    }

    SfmOptions options;
    AdjusterOptions adjusterOptions;
    SfmResult result;

private:
    using Phase = const char* (Work::*)();

    StepRecord runPhase(Watch watch) {
        joined_.clear();
        StepRecord record{.phase = (this->*next_)()};
        if (!joined_.empty()) record.photo = joined_.front();
        record.values = {{"photos", scene_.placedCount()}, {"points", scene_.pointCount()}};
        if (const int lens = commonestLens(scene_); lens >= 0)
            record.values.emplace_back("focal_px", scene_.lenses[lens].fx);
        if (watch == Watch::Snapshots) record.snapshot = sfm::snapshotOf(backend_, scene_, input_, joined_);
        return record;
    }

    void adjustThen(const sfm::AdjustmentPlan& plan, Phase next) {
        plan_ = plan;
        adjustment_ = adjustmentOf(scene_, plan);
        dropIdleCameras(adjustment_);
        configure(adjustment_, adjustsWith_ = adjusterOptions);
        if (plan.moving.empty()) suitToSize(adjustment_);
        adjuster_.emplace(backend_, adjustment_.problem, adjustment_.options);
        next_ = next;
    }

    StepRecord iterate(Watch watch) {
        if (adjustsWith_ != adjusterOptions) {
            endAdjustment();
            adjustThen(plan_, next_);
        }
        StepRecord record = adjuster_->finished() ? StepRecord{.phase = "adjust"} : adjuster_->step(watch);
        if (watch != Watch::None) {
            sfm::Adjustment now = adjustment_;
            adjuster_->writeTo(now.problem);
            record.values.emplace_back("focal_px", now.problem.lenses.at(commonestLens(scene_)).lens.fx);
            if (record.snapshot) record.snapshot = completed(backend_, *record.snapshot, now, scene_, input_);
        }
        if (adjuster_->finished()) endAdjustment();
        return record;
    }

    void endAdjustment() {
        adjuster_->writeTo(adjustment_.problem);
        apply(adjustment_, scene_);
        adjuster_.reset();
    }

    [[nodiscard]] sfm::PointLimits limits() const {
        return {options.maxErrorPx, noiseIsKnown_ ? sfm::kOutlierSigmas : sfm::PointLimits().maxSigmas,
                radians(options.minAngleDegrees)};
    }

    const char* chainTracks() {
        empty_ = sfm::emptyScene(input_);
        scene_ = empty_;
        usedAsSeed_.assign(input_.pairs.size(), false);
        next_ = input_.start.photos.empty() ? &Work::seed : &Work::resume;
        return "tracks";
    }

    /// The lenses have changed since the start was solved, so at first points may lie far off.
    const char* resume() {
        constexpr double kSlack = 4;
        scene_.photos = input_.start.photos;
        scene_.lenses = input_.start.lenses;
        for (std::size_t lens = 0; lens < scene_.lenses.size(); ++lens) {
            const Lensd &start = scene_.lenses[lens], &guess = scene_.guesses[lens].lens;
            scene_.freedoms[lens].principal |= start.cx != guess.cx || start.cy != guess.cy;
            scene_.freedoms[lens].k2 = start.k2 != guess.k2;
        }
        sfm::PointLimits loose = limits();
        loose.maxErrorPx *= kSlack;
        triangulate(scene_, loose);
        adjustThen(finePlan(scene_.placedCount(), kTrialObservations), &Work::takeResumed);
        return "triangulate";
    }

    const char* takeResumed() {
        parts_ = {scene_};
        return takeLargestPart();
    }

    /// The pairs not yet tried whose photos are in no part. A part of just two photos proves nothing.
    [[nodiscard]] std::vector<int> eligibleSeeds() const {
        std::vector<bool> isTaken(input_.photos.size());
        for (const sfm::Scene& part : parts_) {
            if (part.placedCount() <= 2) continue;
            for (std::size_t photo = 0; photo < isTaken.size(); ++photo)
                if (part.photos[photo].placed) isTaken[photo] = true;
        }
        std::vector<int> eligible;
        for (int i = 0; i < int(input_.pairs.size()) && barrenSeeds_ < kMaxBarrenSeeds; ++i)
            if (!usedAsSeed_[i] && !isTaken[input_.pairs[i].first] && !isTaken[input_.pairs[i].second])
                eligible.push_back(i);
        return eligible;
    }

    const char* seed() {
        const sfm::SeedChoice choice = chooseSeed(empty_, input_, eligibleSeeds(), options);
        if (choice.pair < 0) {
            if (parts_.empty()) sfm::refuse(input_, choice.lacksBaseline);
            return takeLargestPart();
        }
        const PhotoPair& pair = input_.pairs[choice.pair];
        usedAsSeed_[choice.pair] = true;
        scene_ = empty_;
        plantSeed(scene_, input_, pair, options);
        joined_ = {pair.first, pair.second};
        triangulateIn(scene_, joined_, limits());
        normalizeFrame(scene_);
        registrar_ = sfm::Registrar(int(input_.photos.size()));
        adjustAllAndGrow();
        return "seed";
    }

    void adjustAllAndGrow() {
        placedAtLastAdjustment_ = scene_.placedCount();
        registrar_.forgetFailures();
        recent_.clear();
        adjustThen(growthPlan(), &Work::settle);
    }

    const char* settle() {
        if (recent_.empty()) {
            triangulate(scene_, limits());
            normalizeFrame(scene_);
        } else {
            triangulateIn(scene_, recent_, limits());
        }
        next_ = &Work::grow;
        return "triangulate";
    }

    const char* grow() {
        if (input_.start.photos.empty()) joined_ = registrar_.placeBatch(scene_, options);
        if (joined_.empty()) {
            if (scene_.placedCount() > placedAtLastAdjustment_)
                adjustAllAndGrow();
            else
                next_ = polishing_ ? &Work::measure : &Work::closePart;
            return "join";
        }
        sfm::PointLimits loose = limits();
        loose.maxErrorPx *= sfm::kNewPhotoSlack;
        triangulateIn(scene_, joined_, loose);
        if (scene_.placedCount() >= kGrowthBetweenAdjustments * placedAtLastAdjustment_) {
            adjustAllAndGrow();
        } else {
            const std::size_t older = minOf(
                recent_.size(), maxOf(lastBatchSize_, kFewestRecent - minOf(kFewestRecent, joined_.size())));
            recent_.erase(recent_.begin(), recent_.end() - std::ptrdiff_t(older));
            recent_.insert(recent_.end(), joined_.begin(), joined_.end());
            lastBatchSize_ = joined_.size();
            adjustThen(growthPlan(recent_), &Work::settle);
        }
        return "join";
    }

    const char* closePart() {
        const bool addsPhotos = std::all_of(parts_.begin(), parts_.end(), [&](const sfm::Scene& part) {
            return scene_.placedOutside(part) >= (scene_.placedCount() > part.placedCount() ? 1 : 2);
        });
        const bool isSound = scene_.pointCount() >= options.minInliers;
        if (!addsPhotos || !isSound || scene_.placedCount() <= 2) ++barrenSeeds_;
        if (addsPhotos && isSound) {
            std::erase_if(parts_, [&](const sfm::Scene& part) { return part.placedOutside(scene_) < 2; });
            const bool isSmall = 2 * scene_.placedCount() < int(scene_.photos.size());
            parts_.push_back(isSmall ? withOnlyPoints(scene_) : scene_);
        }
        return seed();
    }

    const char* takeLargestPart() {
        std::stable_sort(parts_.begin(), parts_.end(), [](const sfm::Scene& a, const sfm::Scene& b) {
            return a.placedCount() > b.placedCount();
        });
        scene_ = parts_.front();
        polishing_ = true;
        rebuildTracks(scene_, input_, limits());
        adjustAllAndGrow();
        return "retrack";
    }

    const char* measure() {
        scene_.noise = measureNoise(scene_);
        trialPlan_ = finePlan(scene_.placedCount(), kTrialObservations);
        trialPlan_.strands = std::make_shared<sfm::Strands>(drawStrands(scene_, trialPlan_.pointsPerPhoto));
        next_ = &Work::openLensTrial;
        return "noise";
    }

    const char* openLensTrial() {
        const bool mayRefine = options.lensDetail == LensDetail::Auto &&
                               adjusterOptions.free == FreeNumbers::Lenses && scene_.placedCount() >= 3;
        while (mayRefine && trialCount_ < sfm::kLensPartCount) {
            trial_.emplace(backend_, scene_, sfm::LensPart(trialCount_++), trialPlan_);
            if (!trial_->isOpen()) continue;
            adjustThen(trialPlan_, &Work::closeLensTrial);
            return "lens";
        }
        trial_.reset();
        return tighten();
    }

    const char* closeLensTrial() {
        trial_->conclude(scene_);
        return openLensTrial();
    }

    const char* tighten() {
        triangulate(scene_, limits());
        scene_.noise = measureNoise(scene_);
        noiseIsKnown_ = true;
        adjustThen(finePlan(scene_.placedCount(), kLastObservations),
                   ++tightenCount_ < sfm::kTightenRounds ? &Work::tighten : &Work::finish);
        return "tighten";
    }

    const char* finish() {
        triangulate(scene_, limits());
        if (dropUnsupported(scene_, options)) triangulate(scene_, limits());
        normalizeFrame(scene_);
        parts_.front() = scene_;
        result = resultOf(parts_, input_, options);
        result.focalDoubt =
            focalDoubtOf(backend_, scene_, finePlan(scene_.placedCount(), kTrialObservations));
        next_ = nullptr;
        return "finish";
    }

    Backend& backend_;
    std::shared_ptr<const SfmInput> sharedInput_;
    const SfmInput& input_;
    Phase next_ = &Work::chainTracks;
    float progress_ = 0;

    sfm::Scene empty_, scene_;
    std::vector<sfm::Scene> parts_;
    std::vector<bool> usedAsSeed_;
    int barrenSeeds_ = 0;

    sfm::Registrar registrar_;
    std::vector<int> joined_;  ///< In this step.
    std::vector<int> recent_;  ///< The newest of those since the whole scene was last adjusted.
    std::size_t lastBatchSize_ = 0;
    int placedAtLastAdjustment_ = 0;

    sfm::AdjustmentPlan plan_;
    AdjusterOptions adjustsWith_;
    sfm::Adjustment adjustment_;
    std::optional<BundleSolver> adjuster_;

    bool polishing_ = false, noiseIsKnown_ = false;
    sfm::AdjustmentPlan trialPlan_;
    std::optional<sfm::LensTrial> trial_;
    int trialCount_ = 0, tightenCount_ = 0;
};

SfmSolver::SfmSolver(Backend& backend, SfmInput input, const SfmOptions& options)
    : SfmSolver(backend, std::make_shared<const SfmInput>(std::move(input)), options) {}

SfmSolver::SfmSolver(Backend& backend, std::shared_ptr<const SfmInput> input, const SfmOptions& options)
    : work_(std::make_unique<Work>(backend, std::move(input), options)) {
    validate(work_->options.settings());
}

SfmSolver::~SfmSolver() = default;

bool SfmSolver::finished() const {
    return work_->finished();
}

StepRecord SfmSolver::step(Watch watch) {
    return work_->step(watch);
}

SfmOptions& SfmSolver::options() {
    return work_->options;
}

AdjusterOptions& SfmSolver::adjusterOptions() {
    return work_->adjusterOptions;
}

SfmResult SfmSolver::takeResult() {
    return std::move(work_->result);
}

}  // namespace maquette
