#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/similarity.h"

namespace maquette {

struct StampedPose {
    std::string time;
    Rigid3d worldFromCamera;
};

/// In TUM's format: a line of "time tx ty tz qx qy qz qw" for each pose.
void writeTrajectory(const std::filesystem::path& path, const std::vector<StampedPose>& poses);

/// A scan's name, then world-from-file as 16 numbers.
[[nodiscard]] std::string poseLine(const std::string& name, const Similarity& worldFromFile);

}  // namespace maquette
