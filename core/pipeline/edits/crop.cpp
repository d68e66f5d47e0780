#include "core/pipeline/edits/crop.h"

#include "core/pipeline/edits/place.h"

namespace maquette {

Edit cropEdit(const SeenFrame& frame, Vec3d corner, Vec3d oppositeCorner, double turnDegrees) {
    const Vec3d low = lowest(corner, oppositeCorner), high = highest(corner, oppositeCorner);
    checkEdit(low.x < high.x && low.y < high.y && low.z < high.z, Crop::kKind, "the box has no volume",
              "Give two opposite corners as X0,Y0,Z0,X1,Y1,Z1.");
    Crop crop{Crop::Corners{{low - frame.origin, high - frame.origin}}, frame.anchoring};
    if (turnDegrees == 0) return savedForm(crop);
    const Similarity turnedFromModel{.rotation = rotationFromAxisAngle(Vec3d{0, 0, -radians(turnDegrees)})};
    crop.anchoring.frameFromSolve = turnedFromModel * frame.required(Crop::kKind).frameFromSolve;
    return savedForm(crop);
}

EditActions cropActions() {
    const auto crop = [](Project& project, const Workspace& workspace, const EditWords& words) {
        const std::vector<double> n = words.numbers(0, 6);
        const SeenFrame frame = frameOfExports(workspace);
        // Without a solve, nothing says how the ground and the scale move the box.
        if (!frameEdits(project).empty()) static_cast<void>(frame.required(Crop::kKind));
        project.apply(
            cropEdit(frame, {n[0], n[1], n[2]}, {n[3], n[4], n[5]}, words.size() > 1 ? words.number(1) : 0));
    };
    return {{"crop", "X0,Y0,Z0,X1,Y1,Z1 [DEGREES]", 1, 2, crop},
            {"uncrop", "", 0, 0,
             [](Project& project, const Workspace&, const EditWords&) { project.apply(uncropEdit()); }}};
}

}  // namespace maquette
