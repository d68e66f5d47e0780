#pragma once

#include "core/sfm/epipolar.h"
#include "core/sfm/sfm.h"

namespace maquette::sfm {

/// How far matches lie from where poses want them, in pixels before `pixelScale`.
struct PoseMisfit {
    double medianPx = 0;
    /// For each photo, what its best quarter of matches exceed, so that a wrong neighbour does not count
    /// against it. 0 without matches.
    std::vector<double> ofPhotoPx;
};

/// A sample of the matches between placed photos, against which poses can be tested without any points.
class PoseEvidence {
public:
    PoseEvidence(const SparseModel& cameras, const SfmInput& input);

    [[nodiscard]] bool empty() const { return pairs_.empty(); }
    /// The matches' median distance from the epipolar lines that they themselves gave; 0 if they gave none.
    [[nodiscard]] double noisePx() const { return noisePx_; }
    [[nodiscard]] PoseMisfit misfitOf(const std::vector<PhotoPose>& photos) const;

private:
    struct Pair {
        int first = 0, second = 0;
        double focalPx = 0;
        std::vector<RayPair> matches;
    };
    std::vector<Pair> pairs_;
    double noisePx_ = 0;
};

}  // namespace maquette::sfm
