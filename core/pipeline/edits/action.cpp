#include "core/pipeline/edits/action.h"

#include "core/base/text.h"

namespace maquette {

EditActions editActions() {
    EditActions all;
    for (const auto actionsOf : {
             MAQUETTE_LISTED(EditActions, inputActions),     MAQUETTE_LISTED(EditActions, maskActions),
             MAQUETTE_LISTED(EditActions, manyMasksActions), MAQUETTE_LISTED(EditActions, cutActions),
             MAQUETTE_LISTED(EditActions, cropActions),      MAQUETTE_LISTED(EditActions, eraseActions),
             MAQUETTE_LISTED(EditActions, mendActions),      MAQUETTE_LISTED(EditActions, placeActions),
             MAQUETTE_LISTED(EditActions, groundActions),    MAQUETTE_LISTED(EditActions, scaleActions),
             MAQUETTE_LISTED(EditActions, barActions),       MAQUETTE_LISTED(EditActions, measurementActions),
             MAQUETTE_LISTED(EditActions, controlActions),   MAQUETTE_LISTED(EditActions, tieActions),
             MAQUETTE_LISTED(EditActions, startActions),     MAQUETTE_LISTED(EditActions, joinActions),
             MAQUETTE_LISTED(EditActions, boundaryActions),  MAQUETTE_LISTED(EditActions, mapPlaneActions),
             MAQUETTE_LISTED(EditActions, branchActions),    MAQUETTE_LISTED(EditActions, forgetActions),
             MAQUETTE_LISTED(EditActions, solveAnewActions), MAQUETTE_LISTED(EditActions, historyActions),
         })
        for (const EditAction& action : actionsOf()) all.push_back(action);
    return all;
}

std::vector<double> EditWords::numbers(std::size_t index, std::size_t count) const {
    const auto parsed = parseNumbers(at(index));
    if (!parsed || (count == 0 ? parsed->size() % 2 != 0 : parsed->size() != count))
        refuseWords(at(index),
                    count == 0 ? "these are not pairs of numbers" : "this is not " + counted(count, "number"),
                    "Put commas between them, and write decimals with a point.");
    return *parsed;
}

Vec2d EditWords::pixel(std::size_t index) const {
    const std::vector<double> n = numbers(index, 2);
    return {n[0], n[1]};
}

Vec3d EditWords::point(std::size_t index) const {
    const std::vector<double> n = numbers(index, 3);
    return {n[0], n[1], n[2]};
}

std::pair<Mat3d, Vec3d> EditWords::matrix(std::size_t index, std::size_t rows) const {
    const Edit given{.numbers = numbers(index, 4 * rows)};
    std::pair<Mat3d, Vec3d> parts;
    EditFields(given).matrix(parts.first, parts.second);
    return parts;
}

std::array<std::vector<Vec3d>, 2> EditWords::pointPairs(std::size_t first) const {
    if (size() < first + 6 || (size() - first) % 2 != 0)
        refuseWords(front(), "these are not three or more pairs of points",
                    "Give X,Y,Z in the source, then X,Y,Z in the target, for each.");
    std::array<std::vector<Vec3d>, 2> points;
    for (std::size_t index = first; index < size(); ++index)
        points[(index - first) % 2].push_back(point(index));
    return points;
}

void refuseWords(const std::string& subject, const std::string& cause, const std::string& remedy) {
    throw Error({.code = "usage", .subject = subject, .cause = cause, .remedy = remedy});
}

void checkEdit(bool condition, const std::string& subject, const std::string& cause,
               const std::string& remedy) {
    if (!condition) throw Error({.code = "bad_edit", .subject = subject, .cause = cause, .remedy = remedy});
}

void requireInRange(std::initializer_list<Vec3d> points, const char* editKind) {
    for (const Vec3d point : points)
        checkEdit(norm(point) < kLargestCoordinate, editKind, "a point lies too far from the model",
                  "Check its numbers.");
}

void requireTriangle(const std::vector<Vec3d>& points, const char* editKind) {
    // The least area of a triangle, as a share of the squares on two of its sides.
    constexpr double kLeastWidth = 0.01;
    bool isWide = false;
    for (const Vec3d a : points)
        for (const Vec3d b : points)
            isWide = isWide || norm(cross(a - points[0], b - points[0])) >
                                   kLeastWidth * (squaredNorm(a - points[0]) + squaredNorm(b - points[0]));
    checkEdit(isWide, editKind, "the points lie on one line", "Choose three that form a wide triangle.");
}

}  // namespace maquette
