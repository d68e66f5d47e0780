#include "core/io/trajectory.h"

#include <fmt/core.h>

#include "core/io/file.h"

namespace maquette {

void writeTrajectory(const std::filesystem::path& path, const std::vector<StampedPose>& poses) {
    std::string text;
    for (const auto& [time, pose] : poses) {
        const Vec3d t = pose.translation;
        const Vec4<double> q = quaternionOf(pose.rotation);
        text += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.9f} {:.9f} {:.9f} {:.9f}\n", time, t.x, t.y, t.z, q.x,
                            q.y, q.z, q.w);
    }
    writeFile(path, text);
}

}  // namespace maquette
