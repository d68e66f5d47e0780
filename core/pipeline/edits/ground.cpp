#include "core/pipeline/edits/ground.h"

#include "core/pipeline/frames.h"

namespace maquette {

Edit groundEdit(const Workspace& workspace, Vec3d a, Vec3d b, Vec3d c) {
    checkEdit(norm(cross(normalized(b - a), normalized(c - a))) > 1e-3, Ground::kKind,
              "the three points lie on one line", "Choose points that are spread over the ground.");
    return savedForm(Ground{a, b, c, anchorsFor(workspace, Ground::kKind)});
}

EditActions groundActions() {
    const auto ground = [](Project& project, const Workspace& workspace, const EditWords& words) {
        const Vec3d origin = scanOriginOf(workspace);
        project.apply(
            groundEdit(workspace, words.point(0) - origin, words.point(1) - origin, words.point(2) - origin));
    };
    return {{"ground", "X,Y,Z X,Y,Z X,Y,Z", 3, 3, ground}};
}

}  // namespace maquette
