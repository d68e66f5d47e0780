// bench-bundle BACKEND f32|f64 TARGET_COST BAL_FILE [RUNS]
// Adjusts a BAL problem with k2 held, and prints the time until the cost reaches the target, set-up included.
#include <fmt/core.h>

#include "app/backends.h"
#include "core/base/kernel_profile.h"
#include "core/bundle/bundle.h"
#include "core/io/bal.h"

namespace maquette {
namespace {

BundleSummary runToTarget(Backend& backend, const BundleProblem& problem, const BundleOptions& options,
                          double target) {
    const Stopwatch stopwatch;
    BundleSolver solver(backend, problem, options);
    const double setUpSeconds = stopwatch.seconds();
    while (!solver.finished() && solver.summary().finalCost > target) solver.step(Watch::None);
    fmt::print("cost {:.2f} after {} iterations, {:.2f} ms ({:.2f} ms of set-up), {} MB\n",
               solver.summary().finalCost, solver.summary().iterations.size(), 1e3 * stopwatch.seconds(),
               1e3 * setUpSeconds, backend.bytesInUse() / 1'000'000);
    return solver.summary();
}

void run(const std::vector<std::string>& arguments) {
    const auto backend = chooseBackend(arguments[0]).backend;
    const BundleOptions options{.precision = arguments[1] == "f32" ? Precision::F32 : Precision::F64};
    const double target = std::stod(arguments[2]);
    BundleProblem problem = readBal(arguments[3]);
    for (BundleLens& lens : problem.lenses) lens.free = {.focal = true, .k1 = true};
    for (int runs = arguments.size() > 4 ? std::stoi(arguments[4]) : 3; runs > 0; --runs)
        runToTarget(*backend, problem, options, target);

    KernelProfile profile;
    backend->setProfile(&profile);
    fmt::print("Waiting for each kernel: ");
    for (const BundleIteration& iteration : runToTarget(*backend, problem, options, target).iterations)
        fmt::print("{:14.3f}  damping {:.1e}  {:3} linear iterations{}\n", iteration.cost, iteration.damping,
                   iteration.linearIterations, iteration.accepted ? "" : "  rejected");
    fmt::print("{}", profile.table());
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    if (argc < 5) {
        fmt::print(stderr, "Usage: bench-bundle BACKEND f32|f64 TARGET_COST BAL_FILE [RUNS]\n");
        return 2;
    }
    maquette::run({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
