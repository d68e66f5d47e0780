#include "core/pipeline/edits/frame_finder.h"

#include "core/base/error.h"
#include "core/sfm/frame_fit.h"

namespace maquette {
namespace {

/// If every file has changed, as by retouching, nothing but the same poses shows that it is still that
/// capture.
constexpr FrameTolerance kOtherContents{.degrees = 1, .spread = 0.02, .quorum = 0.9};
constexpr std::size_t kFewestOfOtherContents = 3;

}  // namespace

FrameFinder::FrameFinder(const Solve& now) : isMeasured_(now.isMeasured), slack_(now.slack) {
    for (const Anchor& anchor : now.anchors) poses_[anchor.photo] = anchor.cameraFromFrame;
}

std::optional<Similarity> FrameFinder::solveFromWorld(const Anchoring& anchoring) const {
    std::vector<CameraTwice> cameras;
    for (const Anchor& anchor : anchoring.solve->anchors)
        if (const auto now = poses_.find(anchor.photo); now != poses_.end())
            cameras.push_back({anchor.cameraFromFrame, now->second});
    if (anchoring.isOrphaned && cameras.size() < kFewestOfOtherContents) return {};
    FrameTolerance tolerance = anchoring.isOrphaned ? kOtherContents : kSameCapture;
    // A sensor's unit stays, unless the user has corrected it, and then the cameras' distances show by how
    // much.
    if (anchoring.solve->isMeasured && isMeasured_) {
        FrameTolerance held = tolerance;
        held.keepsScale = true;
        held.distance = anchoring.isOrphaned ? 0 : slack_;
        if (const auto fit = fitFrame(cameras, held)) return fit;
    }
    return fitFrame(cameras, tolerance);
}

std::optional<Similarity> FrameFinder::find(const Anchoring& anchoring) {
    if (!anchoring.solve) return Similarity{};
    const auto [fit, isNew] = found_.try_emplace(anchoring.solve->digest);
    if (isNew) fit->second = solveFromWorld(anchoring);
    if (!fit->second) return {};
    return anchoring.frameFromSolve * *fit->second;
}

Similarity FrameFinder::editFromWorld(const std::string& editKind, const Anchoring& anchoring) {
    if (const auto frame = find(anchoring)) return *frame;
    throw Error(
        {.code = "lost_edit",
         .subject = "The " + editKind + " edit",
         .cause =
             anchoring.isOrphaned
                 ? "it was made on other inputs than the project has now"
                 : "too few of the inputs that it was made with stand as they did, so its place is unknown",
         .remedy = "Bring those inputs back, or drop it with \"maquette edit PROJECT forget " + editKind +
                   "\", or with Edit > Forget lost edits.",
         .fault = Fault::Job});
}

}  // namespace maquette
