#pragma once

#include <deque>

#include "core/tracking/guide.h"
#include "core/tracking/locator.h"
#include "core/tracking/trajectory.h"
#include "core/tracking/volume.h"

namespace maquette::tracking {

enum class TrackTarget { Model, Frame };

struct TrackOptions {
    icp::ProjectiveOptions icp;
    TrackTarget target = TrackTarget::Model;
    bool closeLoops = true;

    [[nodiscard]] std::vector<Setting> settings();
};

/// What became of a frame. The first three have a pose; a guided one has it from the given poses alone.
enum class FrameFate { Tracked, Guided, Recovered, Unusable, Lost, IllConditioned, Detached };

struct TrackedFrame {
    FrameFate fate = FrameFate::Lost;
    std::string reason;       ///< Why it has no pose, in a sentence or two.
    Rigid3d worldFromCamera;  ///< The world is the frame of the first camera that has a pose.

    [[nodiscard]] bool hasPose() const { return fate <= FrameFate::Recovered; }
};

struct TrackResult {
    std::vector<TrackedFrame> frames;
    int loopsClosed = 0;
};

/// Follows a depth camera through a recording. docs/methods.md describes the method.
class Tracker final : public Solver {
public:
    Tracker(Backend& backend, const Sensor& sensor, float voxelSizeM, int frameCount,
            const FrameSource& source, const TrackOptions& options = {}, GivenPoses given = {});

    /// Every step reads them anew.
    [[nodiscard]] TrackOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override;
    /// One ICP iteration or the end of a frame; unwatched, a whole frame. After a loop, one place is fused
    /// again. After the last frame, one place is linked to its neighbours.
    StepRecord step(Watch watch) override;

    /// Requires `finished()`.
    [[nodiscard]] TrackResult result() const;

private:
    struct Place {
        Landmarks landmarks;
        int lastStop = 0;  ///< When the camera was last tied to it.
    };

    [[nodiscard]] Rigid3f guessInReference(const Rigid3d& lastFromFrame) const;
    [[nodiscard]] StepRecord iterate(Watch watch);
    [[nodiscard]] StepRecord conclude(int frame);
    [[nodiscard]] Location search(const Location& first);
    [[nodiscard]] bool fitsAsUsual(const Location& location) const;
    [[nodiscard]] bool beatsGuide(const Location& location, int frame) const;
    /// Places the frame with the guide's help, if that has any to give.
    bool follow(int frame, const Location& location);
    [[nodiscard]] std::optional<Rigid3d> motionTo(const Location& location) const;
    void accept(int frame, const Location& location, bool isSteadied = false);
    void takeIn(int frame, bool mustRenew);
    void renewReference(int frame);
    void stopAt(int frame);
    void rebuildModel();
    [[nodiscard]] StepRecord fuseAgain();
    [[nodiscard]] StepRecord linkPlace();
    void addScene(Snapshot& snapshot);

    Backend& backend_;
    Sensor sensor_;
    float voxelSizeM_;
    TrackOptions options_;
    icp::ProjectiveOptions icpOptions_;  ///< Those of `options_`, for this sensor.
    FrameSource source_;
    Guide guide_;
    Locator locator_;
    Volume volume_;
    Trajectory trajectory_;
    std::vector<TrackedFrame> frames_;
    int next_ = 0;
    std::optional<icp::ProjectiveIcp> icp_;  ///< Of the frame `next_`.

    icp::DepthPyramid reference_;  ///< The model as `referenceFrame_` saw it.
    int referenceFrame_ = -1, referenceUses_ = 0, referenceLife_ = 1;
    bool referenceHasColor_ = false;
    int lastFrame_ = -1;   ///< The last with a pose.
    int strayFrame_ = -1;  ///< The last without one since then; an island may start with it.
    Rigid3d lastMotion_;
    float usualScore_ = 0.9f;

    std::vector<Place> places_;
    /// The camera makes a stop each time that its view is a new one.
    int stopCount_ = 0, lastStopFrame_ = -1;
    int loopsClosed_ = 0;
    std::size_t placesLinked_ = 0;
    std::deque<int> toFuseAgain_;
    std::optional<DeviceCloud> preview_;
};

}  // namespace maquette::tracking
