#include "core/pipeline/edits/start.h"

#include "core/sfm/similarity_fit.h"

namespace maquette {

Edit startEdit(const Project& project, const std::string& source, const std::string& target,
               const Rigid3d& targetFromSource) {
    const Input &moved = project.input(source), &met = project.input(target);
    checkEdit(!captureKindNamed(moved.kind).hasCameras && moved.capture == met.capture, ScanStart::kKind,
              "only two range scans take a start", "Tie photos together, or join two captures.");
    checkEdit(&moved != &met, ScanStart::kKind, "it names one scan twice",
              "Name the scan to move, then one that it overlaps.");
    const Mat3d& given = targetFromSource.rotation;
    const Mat3d rotation = orthonormalised(given), error = given - rotation;
    constexpr double kMostError = 0.1;  // A rotation that is typed with two decimals is well within it.
    checkEdit(trace(error * transposed(error)) < square(kMostError), ScanStart::kKind,
              "the matrix is not a rotation and a translation", "Give it row by row, without a scale.");
    return savedForm(ScanStart{moved.name, met.name, {rotation, targetFromSource.translation}});
}

EditActions startActions() {
    const auto start = [](Project& project, const Workspace&, const EditWords& words) {
        Rigid3d pose;
        if (words.size() == 3) {
            std::tie(pose.rotation, pose.translation) = words.matrix(2, 4);
        } else {
            const auto points = words.pointPairs(2);
            for (const std::vector<Vec3d>& side : points) requireTriangle(side, ScanStart::kKind);
            pose = fitRigid(points[0], points[1]);
        }
        project.apply(startEdit(project, words[0], words[1], pose));
    };
    return {{"start", "SOURCE TARGET M11,...,M44 | SOURCE TARGET X,Y,Z X,Y,Z...", 3, EditAction::kAnyNumber,
             start}};
}

}  // namespace maquette
