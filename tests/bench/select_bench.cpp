// Times each way to select, up to the list of faces that the window draws, and each way to mend.
//   bench-select [FACES]       5000000 by default
#include <fmt/core.h>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/mend/face_list.h"
#include "core/mend/repair.h"
#include "tests/mend/sheet.h"

namespace maquette {
namespace {

using Kind = mend::Pick::Kind;

int run(int argc, char** argv) {
    const double faces = argc > 1 ? parseNumber(argv[1]).value_or(0) : 5e6;
    if (!(faces >= 1e3 && faces <= 1e8)) return fmt::print(stderr, "Give from 1000 to 100000000 faces.\n"), 2;
    TexturedMesh model;
    const Geometry& mesh = model.geometry;
    for (const float z : {0.0f, -0.2f})
        test::addSheet(model.geometry, int(std::ceil(std::sqrt(faces / 4))),
                       [z](float x, float y) { return z + 0.05f * std::sin(20 * x) * std::sin(17 * y); });
    model.geometry.deviations.assign(mesh.positions.size(), 1);
    std::vector<double> circle;
    for (int i = 0; i < 300; ++i)
        circle.insert(circle.end(), {0.45 * std::cos(i * kPi / 150), 0.45 * std::sin(i * kPi / 150)});
    std::vector<double> stroke = circle;
    stroke.insert(stroke.begin(), 0.03);
    const std::pair<const char*, mend::Pick> picks[] = {
        {"lasso, visible", {Kind::VisibleLasso, test::fromAbove(false, circle)}},
        {"lasso, through", {Kind::Lasso, test::fromAbove(false, circle)}},
        {"brush, visible", {Kind::VisibleBrush, test::fromAbove(false, stroke)}},
        {"piece", {Kind::Piece, {0, 0, 0}}},
        {"small pieces", {Kind::Small, {5}}},
        {"colour", {Kind::Color, {0, 0, 0, 100}}},
        {"uncertainty", {Kind::Uncertain, {0.5}}},
        {"invert", {Kind::Invert}},
        {"grow", {Kind::Grow}}};
    fmt::print("{} faces, {} threads; medians of 5\n", mesh.faces.size(), threadCount());
    const mend::Flags ball = mend::selectionOf(mesh, {{Kind::Ball, {0.5, 0.5, 0, 0.12}}});
    for (const auto& [name, pick] : picks) {
        std::vector<double> times;
        std::size_t count = 0;
        for (int round = 0; round < 5; ++round) {
            mend::Flags selected = ball;
            const Stopwatch stopwatch;
            mend::select(selected, mesh, pick);
            count = mend::listFaces(mesh.faces, selected).count;
            times.push_back(stopwatch.seconds());
        }
        fmt::print("{:16} {:7.1f} ms  {} selected\n", name, 1000 * median(times), count);
    }
    const auto time = [](const char* name, const auto& work) {
        const Stopwatch stopwatch;
        work();
        fmt::print("{:16} {:7.1f} ms\n", name, 1000 * stopwatch.seconds());
    };
    time("smooth", [&] { mend::smooth(model.geometry, ball); });
    time("flatten", [&] { mend::flatten(model.geometry, ball); });
    time("delete", [&] { mend::removeFaces(model, ball); });
    const mend::Flags around = mend::selectionOf(mesh, {{Kind::Ball, {0.5, 0.5, 0, 0.3}}});
    Image<Rgba8> page;
    time("fill", [&] { mend::fillHoles(model, around, page); });
    return 0;
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    return maquette::run(argc, argv);
}
