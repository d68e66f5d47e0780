#pragma once

#include "core/base/similarity.h"
#include "core/sfm/camera_solver.h"
#include "core/sfm/extension.h"

namespace maquette {

/// Cameras are steady if none moves by more than this share of the diagonal of the box around them.
inline constexpr double kSteadyShare = 0.002;
/// A move that nothing forces stays within this one, which leaves room for other measures of a scene's size.
inline constexpr double kFreeMoveShare = kSteadyShare / 2;
/// Two photos always agree, and leave their lens open.
inline constexpr int kFewestHeld = 3;

/// The largest distance between the two places of a camera that both lists have placed, as such a share.
[[nodiscard]] double largestMove(const std::vector<PhotoPose>& before, const std::vector<PhotoPose>& after);

/// The target-from-source that lays the cameras on themselves; nothing if too few stand alike.
[[nodiscard]] std::optional<Similarity> sameFrame(const std::vector<PhotoPose>& target,
                                                  const std::vector<PhotoPose>& source);

/// A solve of a capture from before its photos changed, numbered as they are now.
struct EarlierCameras {
    SparseModel held;              ///< Of the photos that are as they were.
    std::vector<PhotoPose> poses;  ///< Also of those whose mask has changed.
    std::vector<int> apart;        ///< The photos that were in other parts.
    int addedCount = 0;            ///< The photos that had joined it since all were last adjusted together.
    bool isDoubtful = false;
    bool hasOtherTerms = false;  ///< It was solved with other settings or edits, so only its frame counts.
    bool isSurveyed = false;     ///< A survey or markers gave its frame, and will give the next.
};

/// Why cameras could not stay where they were.
enum class Upheaval : int { None, Doubtful, Contradicted, Joined, TooFewLeft, Survey, OtherFrame };

/// What became of the earlier cameras.
struct Holding {
    int heldCount = 0;   ///< Those that have kept every bit; 0 after a new solve.
    int addedCount = 0;  ///< As in `EarlierCameras`.
    Upheaval upheaval = Upheaval::None;

    /// So many have joined that the earlier cameras would gain from moving with them.
    [[nodiscard]] bool isOutgrown() const;
};

/// Solves cameras so that earlier ones stay where they were, as far as that is right; see
/// docs/methods.md. It extends the earlier solve, and where that leaves doubt also solves anew.
class SteadySolver final : public Solver {
public:
    /// Makes a new solve upright, for when it cannot take the earlier frame.
    using Uprighter = std::function<void(SparseModel&)>;

    SteadySolver(Backend& backend, SfmInput input, EarlierCameras earlier, CameraSolver::Options options,
                 Uprighter standUp);

    [[nodiscard]] bool finished() const override { return !extension_ && !anew_; }
    StepRecord step(Watch watch) override;

    /// Read again at each step.
    [[nodiscard]] CameraSolver::Options& options() { return options_; }
    /// These require `finished()`.
    [[nodiscard]] SfmResult takeResult() { return std::move(*result_); }
    [[nodiscard]] const Holding& holding() const { return holding_; }

private:
    void solveAnew();
    void judgeExtension(SfmResult extended);
    void judgeNewSolve(SfmResult fresh);

    Backend& backend_;
    SfmInput input_;
    EarlierCameras earlier_;
    CameraSolver::Options options_;
    Uprighter standUp_;
    std::optional<sfm::Extension> extension_;
    std::optional<CameraSolver> anew_;
    std::optional<SfmResult> result_;
    Holding holding_;
};

}  // namespace maquette
