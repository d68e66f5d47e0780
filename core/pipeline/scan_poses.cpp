#include <fmt/core.h>

#include "core/io/file.h"
#include "core/pipeline/stages/scans.h"
#include "core/sfm/similarity_fit.h"

namespace maquette {
namespace {

[[noreturn]] void refuseStart(const std::string& cause, const std::string& remedy) {
    throw Error({.code = "bad_edit", .subject = "start", .cause = cause, .remedy = remedy});
}

bool spanAPlane(const std::vector<Vec3d>& points) {
    for (const Vec3d a : points)
        for (const Vec3d b : points)
            if (norm(cross(a - points[0], b - points[0])) >
                0.01 * (squaredNorm(a - points[0]) + squaredNorm(b - points[0])))
                return true;
    return false;
}

}  // namespace

Vec3d scanOriginOf(const Workspace& workspace) {
    const std::shared_ptr<const Alignment> alignment = alignmentOf(workspace);
    return alignment && workspace.project().editsOf({"ground", "scale"}).empty() ? alignment->origin
                                                                                 : Vec3d{};
}

Edit startEdit(const Project& project, const std::string& source, const std::string& target,
               const Rigid3d& targetFromSource) {
    if (project.kind != "scans") refuseStart("only range scans take a start", "Tie photos together instead.");
    Edit edit{.kind = "start", .photos = {project.input(source).name, project.input(target).name}};
    if (edit.photos[0] == edit.photos[1])
        refuseStart("it names one scan twice", "Name the scan to move, then one that it overlaps.");
    const Mat3d& given = targetFromSource.rotation;
    const Mat3d rotation = rotationFromQuaternion(quaternionOf(given)), error = given - rotation;
    if (!(trace(error * transposed(error)) < 0.01))
        refuseStart("the matrix is not a rotation and a translation", "Give it row by row, without a scale.");
    for (int row = 0; row < 3; ++row)
        edit.numbers.insert(edit.numbers.end(), {rotation(row, 0), rotation(row, 1), rotation(row, 2),
                                                 targetFromSource.translation[row]});
    return edit;
}

Rigid3d poseFromPairs(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target) {
    require(source.size() == target.size(), "points come in pairs");
    if (!spanAPlane(source) || !spanAPlane(target))
        refuseStart("the points lie on one line", "Choose three that form a wide triangle.");
    return fitRigid(source, target);
}

std::string poseLine(const std::string& name, const Similarity& worldFromFile) {
    std::string line = name;
    for (char& letter : line)
        if (letter == '\n' || letter == '\r') letter = '?';
    for (int row = 0; row < 3; ++row) {
        const Vec3d r = worldFromFile.rotation.rows[row] * worldFromFile.scale + Vec3d{};
        line += fmt::format(" {} {} {} {}", r.x, r.y, r.z, worldFromFile.translation[row] + 0.0);
    }
    return line + " 0 0 0 1\n";
}

void exportScanPoses(const Workspace& workspace, const std::filesystem::path& path,
                     const Similarity& exportFromWorld) {
    const std::shared_ptr<const Alignment> alignment = alignmentOf(workspace);
    if (!alignment)
        throw Error({.code = "not_scans",
                     .subject = path.string(),
                     .cause = "only range scans have such poses",
                     .remedy = "Use --cameras for photos, or --trajectory for a recording."});
    std::string text;
    for (std::size_t scan = 0; scan < alignment->scans.size(); ++scan) {
        const Rigid3d pose = alignment->scans[scan].worldFromFile();
        if (alignment->scans[scan].fate == ScanFate::Placed)
            text += poseLine(workspace.photos()[scan].name,
                             exportFromWorld * Similarity{1, pose.rotation, pose.translation});
    }
    writeFile(path, text);
}

}  // namespace maquette
