#pragma once

#include "core/base/solver.h"
#include "core/features/detector.h"
#include "core/features/feature_image.h"

namespace maquette {

/// Finds and describes the keypoints of one image: a step for each level of the detector, then one to select
/// and one to describe. The image's pixels must stay until it has finished.
class FeatureSolver final : public Solver {
public:
    FeatureSolver(Backend& backend, const FeatureImage& image, const FeatureOptions& options = {});
    ~FeatureSolver() override;

    [[nodiscard]] bool finished() const override { return finished_; }
    StepRecord step(Watch watch) override;

    /// Requires `finished()`.
    [[nodiscard]] Features takeResult() { return std::move(result_); }

private:
    StepRecord searchLevel(Watch watch);
    StepRecord select(Watch watch);
    StepRecord describe(Watch watch);
    /// Waits for the levels searched so far, and searches them again if they found more than there was room
    /// for.
    Span<const Candidate> candidates();
    Buffer<Keypoint> bestCandidates();
    [[nodiscard]] StepRecord makeRecord(const char* phase, int keypointCount) const;

    Backend& backend_;
    FeatureImage image_;
    FeatureOptions options_;
    DeviceImage<float> grey_;
    std::unique_ptr<ScaleSpace> space_;
    std::unique_ptr<Detector> detector_;
    Buffer<Candidate> candidates_;
    Buffer<unsigned> candidateCount_;
    Buffer<Keypoint> keypoints_;
    int levelCount_ = 0, stepsDone_ = 0;
    bool finished_ = false;
    Features result_;
};

/// Positions are relative to the view. A region gives the same bits as a packed copy of it.
[[nodiscard]] Features findFeatures(Backend& backend, const FeatureImage& image,
                                    const FeatureOptions& options = {});

}  // namespace maquette
