#include "core/pipeline/edits/crop.h"

#include "core/pipeline/frames.h"

namespace maquette {

Edit cropEdit(const Workspace& workspace, Vec3d corner, Vec3d oppositeCorner, double turnDegrees) {
    const Vec3d low = lowest(corner, oppositeCorner), high = highest(corner, oppositeCorner);
    checkEdit(low.x < high.x && low.y < high.y && low.z < high.z, Crop::kKind, "the box has no volume",
              "Give two opposite corners as X0,Y0,Z0,X1,Y1,Z1.");
    Crop crop{Crop::Corners{{low, high}}, currentAnchors(workspace)};
    if (turnDegrees == 0) return savedForm(crop);
    checkEdit(!crop.anchors.empty(), Crop::kKind,
              "the cameras are not solved, so the box cannot be turned yet", "Run the project first.");
    const Similarity turnedFromModel{.rotation = rotationFromAxisAngle(Vec3d{0, 0, -radians(turnDegrees)})};
    for (Anchor& anchor : crop.anchors)
        anchor.cameraFromFrame = movedCamera(anchor.cameraFromFrame, turnedFromModel);
    return savedForm(crop);
}

EditActions cropActions() {
    const auto crop = [](Project& project, const Workspace& workspace, const EditWords& words) {
        const std::vector<double> n = words.numbers(0, 6);
        const Vec3d origin = scanOriginOf(workspace);
        project.apply(cropEdit(workspace, Vec3d{n[0], n[1], n[2]} - origin, Vec3d{n[3], n[4], n[5]} - origin,
                               words.size() > 1 ? words.number(1) : 0));
    };
    return {{"crop", "X0,Y0,Z0,X1,Y1,Z1 [DEGREES]", 1, 2, crop},
            {"uncrop", "", 0, 0,
             [](Project& project, const Workspace&, const EditWords&) { project.apply(uncropEdit()); }}};
}

}  // namespace maquette
