#include "core/sfm/steady_solver.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/sfm/audit.h"
#include "core/sfm/frame_fit.h"
#include "core/sfm/links.h"

namespace maquette {
namespace {

/// Errors fall with the root of the number of photos, so up to one more in this many gains about a twentieth.
constexpr int kHeldPerAdded = 8;
/// Matches that lie this many times as far from one geometry as from another tell the two apart.
constexpr double kClearlyWorse = 1.5;
/// A photo that closes a loop has most of its pairs on the side where it was placed.
constexpr double kShareOfEasyPairs = 0.8;
constexpr float kProgressOfExtension = 0.2f;

/// How well a model bears out the matches.
struct Strain {
    int contradicted = 0;                  ///< Of the pairs that have a new photo.
    double newMissPx = 0, heldMissPx = 0;  ///< What the harder of those pairs miss by, and of the others.
    bool leavesLinkedPhotos = false;
};

double missOfHarder(const SparseModel& model, const SfmInput& input,
                    const std::vector<const PhotoPair*>& pairs) {
    constexpr std::size_t kEnoughPairs = 2000;
    const std::vector<const PhotoPair*> sample = thinned(pairs, kEnoughPairs);
    std::vector<double> misses(sample.size());
    parallelFor(sample.size(), [&](std::size_t i) { misses[i] = missOf(model, input, *sample[i]); });
    return quantile(std::move(misses), kShareOfEasyPairs);
}

Strain strainOf(const SparseModel& model, const SfmInput& input, const SparseModel& held) {
    Strain strain;
    std::vector<const PhotoPair*> newPairs, heldPairs;
    for (const PhotoPair& pair : input.pairs) {
        if (pair.inliers.size() < kFewestTellingMatches) continue;
        strain.leavesLinkedPhotos |= !areBothPlaced(model, pair);
        if (areBothPlaced(model, pair)) (areBothPlaced(held, pair) ? heldPairs : newPairs).push_back(&pair);
    }
    for (const PhotoPair* pair : newPairs) strain.contradicted += contradicts(model, input, *pair) ? 1 : 0;
    strain.newMissPx = missOfHarder(model, input, newPairs);
    strain.heldMissPx = missOfHarder(model, input, heldPairs);
    return strain;
}

bool passes(const SfmResult& result) {
    return std::ranges::all_of(result.audit, &Finding::passed);
}

/// What a new solve knows of the photos that neither has placed.
void takeOtherParts(SfmResult& extended, SfmResult fresh) {
    for (std::size_t photo = 0; photo < fresh.reasons.size(); ++photo)
        if (!extended.reasons[photo].empty() && !fresh.reasons[photo].empty())
            extended.reasons[photo] = fresh.reasons[photo];
    if (extended.model.placedCount() > fresh.model.placedCount()) return;
    extended.otherParts = std::move(fresh.otherParts);
    std::ranges::copy_if(fresh.warnings, std::back_inserter(extended.warnings),
                         [](const Warning& warning) { return warning.code == "split"; });
}

}  // namespace

double largestMove(const std::vector<PhotoPose>& before, const std::vector<PhotoPose>& after) {
    Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high = -low;
    double largest = 0;
    for (std::size_t photo = 0; photo < before.size(); ++photo) {
        if (!before[photo].placed) continue;
        const Vec3d centre = before[photo].cameraFromWorld.centre();
        low = lowest(low, centre);
        high = highest(high, centre);
        if (after[photo].placed)
            largest = maxOf(largest, norm(after[photo].cameraFromWorld.centre() - centre));
    }
    return largest > 0 && low != high ? largest / norm(high - low) : 0;
}

std::optional<Similarity> sameFrame(const std::vector<PhotoPose>& target,
                                    const std::vector<PhotoPose>& source) {
    std::vector<CameraTwice> cameras;
    for (std::size_t photo = 0; photo < target.size(); ++photo)
        if (target[photo].placed && source[photo].placed)
            cameras.push_back({target[photo].cameraFromWorld, source[photo].cameraFromWorld});
    return fitFrame(std::move(cameras), kSameCapture);
}

bool Holding::isOutgrown() const {
    return kHeldPerAdded * addedCount > heldCount;
}

SteadySolver::SteadySolver(Backend& backend, SfmInput input, EarlierCameras earlier,
                           CameraSolver::Options options, Uprighter standUp)
    : backend_(backend),
      input_(std::move(input)),
      earlier_(std::move(earlier)),
      options_(options),
      standUp_(std::move(standUp)) {
    if (earlier_.isDoubtful && !earlier_.hasOtherTerms) holding_.upheaval = Upheaval::Doubtful;
    if (earlier_.isDoubtful || earlier_.hasOtherTerms || earlier_.held.placedCount() < kFewestHeld)
        solveAnew();
    else
        extension_.emplace(backend_, input_, earlier_.held);
}

void SteadySolver::solveAnew() {
    anew_.emplace(backend_, input_, options_, options_.adjuster);
}

StepRecord SteadySolver::step(Watch watch) {
    StepRecord record;
    if (extension_) {
        record = extension_->step(options_, options_.adjuster, watch);
        record.progress *= kProgressOfExtension;
        if (extension_->finished()) judgeExtension(extension_->takeResult());
    } else {
        anew_->options() = options_;
        record = anew_->step(watch);
        record.progress = std::lerp(kProgressOfExtension, 1.0f, record.progress);
        if (anew_->finished()) judgeNewSolve(anew_->takeResult());
    }
    if (finished()) record.progress = 1;
    return record;
}

void SteadySolver::judgeExtension(SfmResult extended) {
    extension_.reset();
    const SparseModel& model = extended.model;
    const auto isPlaced = [&](int photo) { return model.photos[photo].placed; };
    if (std::ranges::count_if(earlier_.apart, isPlaced) >= 2) {
        holding_.upheaval = Upheaval::Joined;
        return solveAnew();
    }
    holding_.addedCount = earlier_.addedCount;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (isPlaced(photo))
            ++(earlier_.held.photos[photo].placed ? holding_.heldCount : holding_.addedCount);
    extended.audit = findingsOf(weigh(model, input_), input_);
    const Strain strain = strainOf(model, input_, earlier_.held);
    const bool isAtEase = passes(extended) && strain.contradicted == 0 && !strain.leavesLinkedPhotos &&
                          strain.newMissPx <= kClearlyWorse * strain.heldMissPx;
    const bool hasGrown = holding_.addedCount > earlier_.addedCount && holding_.isOutgrown();
    result_ = std::move(extended);
    if (!isAtEase || hasGrown) solveAnew();
}

void SteadySolver::judgeNewSolve(SfmResult fresh) {
    anew_.reset();
    standUp_(fresh.model);
    const std::optional<Similarity> frame =
        earlier_.isSurveyed ? std::nullopt : sameFrame(earlier_.poses, fresh.model.photos);
    // A solve that has not changed keeps its bytes, and so all that was made from it.
    if (frame && largestMove(earlier_.poses, fresh.model.photos) > 0) transform(fresh.model, *frame);
    if (result_) {
        const Strain held = strainOf(result_->model, input_, earlier_.held),
                     free = strainOf(fresh.model, input_, earlier_.held);
        const int gain = fresh.model.placedCount() - result_->model.placedCount();
        const bool isWorse = gain < 0 || (passes(*result_) && !passes(fresh));
        const bool isBetter = gain > 0 || (passes(fresh) && !passes(*result_)) ||
                              free.contradicted < held.contradicted ||
                              kClearlyWorse * free.newMissPx < held.newMissPx;
        const bool isSteady = frame && largestMove(earlier_.poses, fresh.model.photos) <= kFreeMoveShare;
        if (isWorse || !(isBetter || (isSteady && holding_.isOutgrown())))
            return takeOtherParts(*result_, std::move(fresh));
        holding_ = {.upheaval = isSteady ? Upheaval::None : Upheaval::Contradicted};
    }
    if (!frame && !earlier_.isSurveyed && holding_.upheaval == Upheaval::None && !earlier_.hasOtherTerms)
        holding_.upheaval = Upheaval::TooFewLeft;
    result_ = std::move(fresh);
}

}  // namespace maquette
