#include "core/pipeline/edits/scale.h"

namespace maquette {

Edit scaleEdit(const SeenFrame& frame, Vec3d a, Vec3d b, double lengthM) {
    checkEdit(norm(b - a) > 0 && lengthM > 0, Scale::kKind, "a length is not above 0",
              "Give two different points and their distance in metres.");
    requireInRange({a, b}, Scale::kKind);
    const Scale scale{a - frame.origin, b - frame.origin, lengthM, frame.required(Scale::kKind)};
    const double total = scale.factor() * scale.anchoring.frameFromSolve.scale;
    checkEdit(total < kLargestCoordinate && total > 1 / kLargestCoordinate, Scale::kKind,
              "it would make the model too large or too small to be written",
              "Check the points and their distance.");
    return savedForm(scale);
}

EditActions scaleActions() {
    return {{"scale", "X,Y,Z X,Y,Z METRES", 3, 3,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 project.apply(
                     scaleEdit(frameOfExports(workspace), words.point(0), words.point(1), words.number(2)));
             }}};
}

}  // namespace maquette
