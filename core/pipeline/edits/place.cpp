#include "core/pipeline/edits/place.h"

#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/scale.h"

namespace maquette {

std::vector<const Edit*> frameEdits(const Project& project) {
    return project.editsOf({Ground::kKind, Scale::kKind, Move::kKind, Origin::kKind});
}

Mat3d rotationFromDegrees(Vec3d degrees) {
    return rotationFromAxisAngle(Vec3d{0, 0, radians(degrees.z)}) *
           rotationFromAxisAngle(Vec3d{0, radians(degrees.y), 0}) *
           rotationFromAxisAngle(Vec3d{radians(degrees.x), 0, 0});
}

Edit moveEdit(const SeenFrame& frame, const Mat3d& turn, Vec3d pivot, Vec3d shift) {
    requireInRange({pivot, shift}, Move::kKind);
    const Vec3d centre = pivot - frame.origin;
    return savedForm(Move{{{turn, centre - turn * centre + shift}, frame.required(Move::kKind)}});
}

Edit originEdit(const SeenFrame& frame, Vec3d point) {
    requireInRange({point}, Origin::kKind);
    return savedForm(Origin{{{.translation = frame.origin - point}, frame.required(Origin::kKind)}});
}

EditActions placeActions() {
    const auto move = [](Project& project, const Workspace& workspace, const EditWords& words) {
        project.apply(moveEdit(frameOfExports(workspace), Mat3d::identity(), {}, words.point(0)));
    };
    const auto turn = [](Project& project, const Workspace& workspace, const EditWords& words) {
        const SeenFrame frame = frameOfExports(workspace);
        requireInRange({words.point(0)}, Move::kKind);
        project.apply(moveEdit(frame, rotationFromDegrees(words.point(0)),
                               words.size() > 1 ? words.point(1) : frame.origin, {}));
    };
    const auto origin = [](Project& project, const Workspace& workspace, const EditWords& words) {
        project.apply(originEdit(frameOfExports(workspace), words.point(0)));
    };
    return {{"move", "X,Y,Z", 1, 1, move},
            {"turn", "DEGREES_X,DEGREES_Y,DEGREES_Z [X,Y,Z]", 1, 2, turn},
            {"origin", "X,Y,Z", 1, 1, origin}};
}

}  // namespace maquette
