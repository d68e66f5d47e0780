#pragma once

#include <deque>
#include <optional>

#include "core/base/similarity.h"
#include "core/icp/projective.h"
#include "core/tracking/frame.h"

namespace maquette::tracking {

/// World-from-camera for each frame that has one, as a phone has tracked itself: in metres, with z up.
using GivenPoses = std::vector<std::optional<Rigid3d>>;

/// Tells the tracker how the phone says that it moved. It learns how far to believe that from how well it has
/// agreed with the depths so far. A motion is `from`-from-`to`.
class Guide {
public:
    Guide(GivenPoses poses, const Sensor& sensor) : poses_(std::move(poses)), sensor_(sensor) {}

    [[nodiscard]] bool knows(int from, int to) const;
    /// The rest require `knows`.
    [[nodiscard]] Rigid3d motion(int from, int to) const;
    /// The motion, with a stiffness that compares with that of an alignment.
    /// Beside a sound one, rough poses count for even less than their gaps say.
    [[nodiscard]] icp::Fit fit(int from, int to, bool isBesideSound = false) const;
    /// Whether a measured motion is within the phone's error of its own.
    [[nodiscard]] bool agrees(int from, int to, const Rigid3d& measured) const;
    void learn(int from, int to, const Rigid3d& measured);
    /// Whether its motions are good enough to place a frame that nothing else can.
    [[nodiscard]] bool isTrusted() const;

private:
    /// The usual error of a motion, as a change of view.
    [[nodiscard]] double usualGap() const;

    GivenPoses poses_;
    Sensor sensor_;
    std::deque<double> turnGaps_, shiftGapsM_;
};

/// How a tracked path lies in the phone's world.
struct PathFit {
    /// Its scale is 1 as far as the phone's path is too short or too rough to tell otherwise.
    Similarity givenFromTracked;
    double gapM = 0, gapRadians = 0;  ///< The medians of what then remains.
};

/// From the frames that have both poses; nothing if there are none.
[[nodiscard]] std::optional<PathFit> fitPath(const GivenPoses& given, const GivenPoses& tracked,
                                             double typicalDepthM);

}  // namespace maquette::tracking
