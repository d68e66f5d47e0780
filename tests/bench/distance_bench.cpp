// Times a comparison, from shapes in main memory to its figures.
//   bench-distance [POINTS [FACES]]       5000000 and 1000000 by default
#include <fmt/core.h>

#include "app/backends.h"
#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/compare/compare.h"
#include "core/proximity/even_samples.h"
#include "tests/support/shapes.h"

namespace maquette {
namespace {

int run(int argc, char** argv) {
    const double points = argc > 1 ? parseNumber(argv[1]).value_or(0) : 5e6;
    const double faces = argc > 2 ? parseNumber(argv[2]).value_or(0) : 1e6;
    if (!(minOf(points, faces) >= 1e3 && maxOf(points, faces) <= 1e8))
        return fmt::print(stderr, "Give from 1000 to 100000000 of each.\n"), 2;
    const std::unique_ptr<Backend> backend = chooseBackend("auto").backend;
    const Geometry mesh = test::pebble(int(std::sqrt(faces)));
    const Geometry cloud = proximity::evenSamples(mesh, int(points));
    // In no order, and off the surface by a thousandth of its size.
    Geometry subject{.positions = cloud.positions};
    Random random(1);
    for (int i = 0; i < int(subject.positions.size()); ++i) {
        subject.positions[i] += Vec3f{random.normal(), random.normal(), random.normal()} * 0.0025f;
        std::swap(subject.positions[i], subject.positions[random.below(i + 1)]);
    }
    fmt::print("{} points on {}\n", subject.positions.size(), backend->deviceName());
    for (const auto& [reference, aligns] : {std::pair{&mesh, false}, {&cloud, false}, {&mesh, true}}) {
        std::vector<double> times(backend->kind() == BackendKind::Cuda ? 5 : 1);
        DistanceSummary summary;
        for (double& time : times) {
            const Stopwatch stopwatch;
            DistanceSolver solver(*backend, subject, *reference, aligns);
            solver.runToEnd();
            summary = summarise(solver.takeDistances(), 0.0025);
            time = stopwatch.seconds();
        }
        fmt::print("to {} {}{}: median {:.3f} s, first {:.3f} s; RMS {:.6f}\n",
                   reference == &mesh ? mesh.faces.size() : cloud.positions.size(),
                   reference == &mesh ? "faces" : "points", aligns ? ", aligned" : "", median(times),
                   times.front(), summary.rms);
    }
    return 0;
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    return maquette::run(argc, argv);
}
