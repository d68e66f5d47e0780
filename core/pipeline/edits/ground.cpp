#include "core/pipeline/edits/ground.h"

namespace maquette {

Edit groundEdit(const SeenFrame& frame, Vec3d a, Vec3d b, Vec3d c) {
    requireInRange({a, b, c}, Ground::kKind);
    constexpr double kLeastSine = 1e-3;
    checkEdit(norm(cross(normalized(b - a), normalized(c - a))) > kLeastSine, Ground::kKind,
              "the three points lie on one line", "Choose points that are spread over the ground.");
    return savedForm(
        Ground{a - frame.origin, b - frame.origin, c - frame.origin, frame.required(Ground::kKind)});
}

EditActions groundActions() {
    const auto ground = [](Project& project, const Workspace& workspace, const EditWords& words) {
        project.apply(groundEdit(frameOfExports(workspace), words.point(0), words.point(1), words.point(2)));
    };
    return {{"ground", "X,Y,Z X,Y,Z X,Y,Z", 3, 3, ground}};
}

}  // namespace maquette
