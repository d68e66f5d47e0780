#include "core/io/trajectory.h"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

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

std::string poseLine(const std::string& name, const Similarity& worldFromFile) {
    std::string line = name;
    for (char& letter : line)
        if (letter == '\n' || letter == '\r') letter = '?';
    if (line.find_first_of(" \t\"'\\#=") != std::string::npos)
        line = (std::ostringstream() << std::quoted(line)).str();
    for (int row = 0; row < 3; ++row) {
        const Vec3d r = worldFromFile.rotation.rows[row] * worldFromFile.scale + Vec3d{};
        line += fmt::format(" {} {} {} {}", r.x, r.y, r.z, worldFromFile.translation[row] + 0.0);
    }
    return line + " 0 0 0 1\n";
}

}  // namespace maquette
