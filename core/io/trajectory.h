#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/rigid.h"

namespace maquette {

struct StampedPose {
    std::string time;
    Rigid3d worldFromCamera;
};

/// In TUM's format: a line of "time tx ty tz qx qy qz qw" for each pose.
void writeTrajectory(const std::filesystem::path& path, const std::vector<StampedPose>& poses);

}  // namespace maquette
