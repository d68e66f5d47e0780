#include "core/pipeline/edits/scale.h"

namespace maquette {

Edit scaleEdit(const Workspace& workspace, Vec3d a, Vec3d b, double lengthM) {
    checkEdit(norm(b - a) > 0 && lengthM > 0, Scale::kKind, "a length is not above 0",
              "Give two different points and their distance in metres.");
    return savedForm(Scale{a, b, lengthM, anchorsFor(workspace, Scale::kKind)});
}

EditActions scaleActions() {
    return {{"scale", "X,Y,Z X,Y,Z METRES", 3, 3,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 project.apply(scaleEdit(workspace, words.point(0), words.point(1), words.number(2)));
             }}};
}

}  // namespace maquette
