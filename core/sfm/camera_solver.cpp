#include "core/sfm/camera_solver.h"

#include <algorithm>

#include "core/sfm/audit.h"
#include "core/sfm/flight_lines.h"
#include "core/sfm/remedies.h"

namespace maquette {
namespace {

/// A misfit above this says that the photos of a pair do not have the lenses that the model gives them both.
constexpr double kMisfitOfOtherLenses = 1.7;
/// More freedom always fits a little better. It is believed only if it takes away half the pattern and this
/// much error.
constexpr double kLeastGain = 0.15;
/// A remedy may cost this share of the placed photos.
constexpr double kLargestLoss = 0.03;
/// The solves after the first are few, so each gets this share of the progress that is left.
constexpr float kShareOfASolve = 0.8f;

bool isOfShutter(Remedy remedy) {
    return remedy == Remedy::Rolling || remedy == Remedy::Travelling;
}

bool isBetter(const Evidence& after, const Evidence& before, Remedy remedy) {
    if (after.placed < (1 - kLargestLoss) * before.placed ||
        after.contradicted.size() > before.contradicted.size())
        return false;
    if (isOfShutter(remedy) && after.placed < before.placed) return false;
    if (remedy == Remedy::Unfolded) return after.contradicted.size() < before.contradicted.size();
    return after.pattern < before.pattern / 2 && after.errorPx < (1 - kLeastGain) * before.errorPx;
}

}  // namespace

class CameraSolver::Work {
public:
    Work(Backend& backend, SfmInput input, const Options& initial)
        : options(initial),
          backend_(backend),
          sharedInput_(std::make_shared<SfmInput>(std::move(input))),
          input_(*sharedInput_) {
        if (options.cameraModel == CameraModel::Fisheye)
            input_ = withRemedy(std::move(input_), Remedy::Fisheye, {});
        solver_.emplace(backend, sharedInput_, options);
    }

    [[nodiscard]] bool finished() const { return !solver_; }

    StepRecord step(Watch watch) {
        solver_->options() = static_cast<const SfmOptions&>(options);
        solver_->adjusterOptions() = options.adjuster;
        StepRecord record{.phase = "seed"};
        try {
            record = solver_->step(watch);
            if (solver_->finished()) judge(solver_->takeResult());
        } catch (const Error& error) {
            // A remedy under which no two photos can be placed is not the right one.
            if (tried_ == 0 || (error.info().code != "no_overlap" && error.info().code != "no_baseline"))
                throw;
            record.progress = 1;
            tryNext();
        }
        const float from = progress_, span = (1 - from) * kShareOfASolve;
        if (record.progress >= 1) progress_ += span;
        record.progress = finished() ? 1 : from + span * record.progress;
        return record;
    }

    Options options;
    SfmResult result;

private:
    void judge(SfmResult found) {
        sfm::fitNearness(found.model);
        Evidence evidence = weigh(found.model, input_);
        evidence.focalDoubt = found.focalDoubt;
        if (tried_ == 0) {
            result = std::move(found);
            evidence_ = evidence;
        } else if (isBetter(evidence, evidence_, kRemedies[tried_ - 1])) {
            adopt(kRemedies[tried_ - 1], std::move(found));
            evidence_ = evidence;
        }
        tryNext();
    }

    /// Later remedies build on the lenses of this one. The audit always takes all the pairs.
    void adopt(Remedy remedy, SfmResult found) {
        if (isOfShutter(remedy)) {
            // It has left out the same photos, but knows less about why.
            result.model = std::move(found.model);
            return;
        }
        result = std::move(found);
        isUnfolded_ = remedy == Remedy::Unfolded;
        if (!isUnfolded_) input_ = withRemedy(std::move(input_), remedy, result.model);
    }

    [[nodiscard]] bool isCalledFor(Remedy remedy) const {
        if (remedy == Remedy::Unfolded) return !evidence_.contradicted.empty();
        if (evidence_.pattern <= Evidence::kNoticeablePattern || options.lensDetail == LensDetail::Simple)
            return false;
        if (options.adjuster.free != FreeNumbers::Lenses) return false;
        const auto isSphere = [](const LensGuess& guess) { return guess.lens.model == LensModel::Spherical; };
        // A fisheye's pairs have no straight epipolar lines to compare with.
        const bool mayMisfit = evidence_.misfit > kMisfitOfOtherLenses ||
                               std::ranges::any_of(result.model.lenses, &Lensd::isWide);
        if (remedy == Remedy::Rolling) return mayMisfit && std::ranges::none_of(input_.lenses, isSphere);
        if (remedy == Remedy::Travelling) return mayMisfit && travelling(result.model, input_);
        if (std::ranges::any_of(input_.lenses, &LensGuess::isGiven)) return false;
        if (remedy == Remedy::Fisheye)
            return options.cameraModel == CameraModel::Auto && (mayMisfit || looksWide());
        return mayMisfit && (remedy == Remedy::Cropped || input_.mayPartLenses);
    }

    /// A fisheye that is solved as a pinhole needs a strong barrel, or loses photos.
    [[nodiscard]] bool looksWide() const {
        constexpr double kStrongBarrel = -0.06, kMostPlaced = 0.9;
        return evidence_.placed < kMostPlaced * double(input_.photos.size()) ||
               std::ranges::any_of(result.model.lenses,
                                   [](const Lensd& lens) { return lens.k1 < kStrongBarrel; });
    }

    [[nodiscard]] SfmInput inputFor(Remedy remedy) {
        SfmInput input = withRemedy(input_, remedy, result.model);
        if (remedy == Remedy::Unfolded) unfoldedPairs_ = input.pairs;
        if (remedy == Remedy::Rolling && isUnfolded_) input.pairs = std::move(unfoldedPairs_);
        return input;
    }

    void tryNext() {
        solver_.reset();
        while (!solver_ && tried_ < kRemedies.size())
            if (const Remedy remedy = kRemedies[tried_++]; isCalledFor(remedy))
                solver_.emplace(backend_, inputFor(remedy), options);
        if (!solver_) result.audit = findingsOf(evidence_, input_);
    }

    Backend& backend_;
    std::shared_ptr<SfmInput> sharedInput_;
    SfmInput& input_;
    std::optional<SfmSolver> solver_;
    std::size_t tried_ = 0;  ///< How many of the remedies have been tried or passed over.
    Evidence evidence_;      ///< Of `result`.
    std::vector<PhotoPair> unfoldedPairs_;
    bool isUnfolded_ = false;
    float progress_ = 0;
};

std::vector<Setting> CameraSolver::Options::settings() {
    std::vector<Setting> all = SfmOptions::settings();
    for (Setting& setting : adjuster.settings()) all.push_back(std::move(setting));
    return all;
}

CameraSolver::CameraSolver(Backend& backend, SfmInput input, const SfmOptions& options,
                           const AdjusterOptions& adjuster)
    : work_(std::make_unique<Work>(backend, std::move(input), Options{options, adjuster})) {}

CameraSolver::~CameraSolver() = default;

bool CameraSolver::finished() const {
    return work_->finished();
}

StepRecord CameraSolver::step(Watch watch) {
    return work_->step(watch);
}

CameraSolver::Options& CameraSolver::options() {
    return work_->options;
}

SfmResult CameraSolver::takeResult() {
    return std::move(work_->result);
}

}  // namespace maquette
