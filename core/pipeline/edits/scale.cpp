#include "core/pipeline/edits/scale.h"

#include "core/measure/units.h"

namespace maquette {

std::vector<ScaleBar> Scale::bars() const {
    std::vector<ScaleBar> all = others;
    all.insert(all.begin(), {a, b, lengthM});
    return all;
}

double Scale::factor() const {
    if (others.empty()) return lengthM / norm(b - a);
    double products = 0, squares = 0;
    for (const ScaleBar& bar : bars()) {
        products += bar.lengthM * norm(bar.b - bar.a);
        squares += squaredNorm(bar.b - bar.a);
    }
    return products / squares;
}

double lengthIn(const std::string& word) {
    const std::optional<double> metres = measure::parseLength(word);
    if (!metres)
        refuseWords(word, "this is not a length", "Give metres, or a number with its unit, such as 300mm.");
    return *metres;
}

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
    return {{"scale", "X,Y,Z X,Y,Z LENGTH", 3, 3,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 project.apply(scaleEdit(frameOfExports(workspace), words.point(0), words.point(1),
                                         lengthIn(words[2])));
             }}};
}

}  // namespace maquette
