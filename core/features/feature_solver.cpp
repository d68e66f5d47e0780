#include "core/features/feature_solver.h"

#include "core/base/resample.h"
#include "core/base/snapshot.h"
#include "core/base/wide_memory.h"
#include "core/features/description.h"
#include "core/features/ranking.h"
#include "core/features/scale_space.h"

namespace maquette {
namespace {

constexpr int kPixelsPerCandidate = 32;  ///< A first guess, which few images exceed.
constexpr int kMaxResponseSide = 1600;

std::unique_ptr<Detector> makeDetector(Backend& backend, ImageView<const float> grey, ScaleSpace& space,
                                       const FeatureOptions& options) {
    switch (options.detector) {
    case DetectorKind::Harris: return makeHarrisDetector(backend, grey, options);
    case DetectorKind::Fast: return makeFastDetector(backend, grey, options);
    case DetectorKind::Orb: return makeOrbDetector(backend, grey, options);
    default: return makeDogDetector(backend, space, options);
    }
}

std::shared_ptr<Snapshot> keypointSnapshot(Backend& backend, Span<const Keypoint> keypoints) {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "keypoints";
    snapshot->add(backend, "keypoints", keypoints);
    return snapshot;
}

void addResponse(Backend& backend, const DeviceImage<float>& response, Snapshot& snapshot) {
    const int factor = ceilDiv(maxOf(response.width, response.height), kMaxResponseSide);
    const int width = ceilDiv(response.width, factor), height = ceilDiv(response.height, factor);
    const Span<float> pixels =
        snapshot.reserve<float>(backend, "response", std::size_t(width) * height, height);
    resizeByArea(backend, response.view(), {pixels.data, width, height, width});
}

}  // namespace

FeatureSolver::FeatureSolver(Backend& backend, const FeatureImage& image, const FeatureOptions& options)
    : backend_(backend), image_(image), options_(options) {
    validate(options_.settings());
    result_.width = image.width();
    result_.height = image.height();
    result_.descriptorBits = descriptorBits(options.descriptor);
    finished_ = image.width() == 0 || image.height() == 0;
    if (finished_) return;
    grey_ = DeviceImage<float>(backend, image.width(), image.height());
    const bool isDog = options.detector == DetectorKind::Dog;
    forEachPixelWide(backend, grey_.width, grey_.height,
                     LoadGrey{image, !isDog && image.isColor(), grey_.view()});
    space_ = std::make_unique<ScaleSpace>(backend, grey_.view(), options.maxSide, isDog);
    detector_ = makeDetector(backend, grey_.view(), *space_, options);
    levelCount_ = detector_->levelCount();
    const ScaleSpaceView::Octave& searched = space_->view().octaves[0];
    candidates_ =
        Buffer<Candidate>(backend, std::size_t(searched.width) * searched.height / kPixelsPerCandidate);
    candidateCount_ = Buffer<unsigned>(backend, 1);
    candidateCount_.fillBytes(0);
}

FeatureSolver::~FeatureSolver() = default;

StepRecord FeatureSolver::step(Watch watch) {
    if (stepsDone_ < levelCount_) return searchLevel(watch);
    return stepsDone_ == levelCount_ ? select(watch) : describe(watch);
}

StepRecord FeatureSolver::searchLevel(Watch watch) {
    do {
        detector_->search(stepsDone_++, {candidates_, candidateCount_});
    } while (watch == Watch::None && stepsDone_ < levelCount_);
    if (watch == Watch::None) return makeRecord("detect", 0);
    StepRecord record = makeRecord("detect", candidates().count());
    record.values.emplace_back("level", stepsDone_ - 1);
    if (watch == Watch::Snapshots) {
        auto snapshot = keypointSnapshot(backend_, bestCandidates());
        addResponse(backend_, detector_->response(stepsDone_ - 1), *snapshot);
        record.snapshot = std::move(snapshot);
    }
    return record;
}

StepRecord FeatureSolver::select(Watch watch) {
    keypoints_ = bestCandidates();
    space_->buildAll();
    if (options_.detector != DetectorKind::Orb)
        keypoints_ = directKeypoints(backend_, space_->view(), keypoints_,
                                     options_.detector == DetectorKind::Dog, options_.maxCount);
    ++stepsDone_;
    StepRecord record = makeRecord("select", keypoints_.count());
    if (watch == Watch::Snapshots) record.snapshot = keypointSnapshot(backend_, keypoints_);
    return record;
}

StepRecord FeatureSolver::describe(Watch watch) {
    result_.descriptors = describeKeypoints(backend_, space_->view(), keypoints_, options_.descriptor);
    result_.colors = colorsAt(backend_, image_, keypoints_).download();
    result_.keypoints = keypoints_.download();
    detector_.reset();
    space_.reset();
    ++stepsDone_;
    finished_ = true;
    StepRecord record = makeRecord("describe", keypoints_.count());
    if (watch == Watch::Snapshots) record.snapshot = keypointSnapshot(backend_, keypoints_);
    return record;
}

Span<const Candidate> FeatureSolver::candidates() {
    const unsigned count = candidateCount_.downloadOne(0);
    if (count > candidates_.size()) {
        candidates_ = Buffer<Candidate>(backend_, count);
        candidateCount_.fillBytes(0);
        for (int level = 0; level < stepsDone_; ++level)
            detector_->search(level, {candidates_, candidateCount_});
    }
    return candidates_.span().subspan(0, count);
}

Buffer<Keypoint> FeatureSolver::bestCandidates() {
    return rankCandidates(backend_, candidates(), image_, options_.maxCount, detector_->spread());
}

StepRecord FeatureSolver::makeRecord(const char* phase, int keypointCount) const {
    return {.phase = phase,
            .progress = float(stepsDone_) / float(levelCount_ + 2),
            .values = {{"keypoints", keypointCount}, {"width", result_.width}, {"height", result_.height}}};
}

Features findFeatures(Backend& backend, const FeatureImage& image, const FeatureOptions& options) {
    FeatureSolver solver(backend, image, options);
    solver.runToEnd();
    return solver.takeResult();
}

}  // namespace maquette
