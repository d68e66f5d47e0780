#pragma once

#include <vector>

#include "core/base/rigid.h"

namespace maquette {

/// A keypoint of the first photo and one of the second.
struct Match {
    int first = 0, second = 0;
    bool operator==(const Match&) const = default;
};

/// Two photos and the matches between them that agree with one geometry.
struct PhotoPair {
    int first = 0, second = 0;  ///< Photo indices.
    int candidateCount = 0;     ///< Matches before verification.
    std::vector<Match> inliers;

    /// On pixels: second' · F · first = 0. Zero where only a homography explains the pair.
    Mat3d fundamental;
    /// On pixels: second = H · first. A large share of inliers means a flat scene or no baseline.
    Mat3d homography;
    int homographyInlierCount = 0;
    /// From the essential matrix under the lenses that verification was given; the baseline has length 1.
    Rigid3d secondFromFirst;
    int essentialInlierCount = 0;
};

}  // namespace maquette
