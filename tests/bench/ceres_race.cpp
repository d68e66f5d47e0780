// bench-ceres BAL_FILE [RUNS]
// Times Ceres (dense Schur, automatic derivatives) and the CPU back end, set-up included, until each is
// within 0.1 % of Ceres's optimum. The best of the runs counts. It is built by tests/reference_bundle.
#include <ceres/autodiff_cost_function.h>
#include <ceres/manifold.h>
#include <ceres/ordered_groups.h>
#include <ceres/problem.h>
#include <ceres/rotation.h>
#include <ceres/solver.h>
#include <fmt/core.h>

#include <ctime>

#include "core/base/parallel.h"
#include "core/bundle/bundle.h"
#include "core/io/bal.h"

namespace maquette {
namespace {

/// A camera is a rotation vector, a translation, the focal length, k1 and k2.
struct Reprojection {
    Vec2d pixel;

    template <class T>
    bool operator()(const T* camera, const T* point, T* error) const {
        T turned[3];
        ceres::AngleAxisRotatePoint(camera, point, turned);
        const T depth = -(turned[2] + camera[5]), x = (turned[0] + camera[3]) / depth,
                y = (turned[1] + camera[4]) / depth;
        const T r2 = x * x + y * y, scale = camera[6] * (1.0 + r2 * (camera[7] + r2 * camera[8]));
        error[0] = scale * x - pixel.x;
        error[1] = scale * y + pixel.y;
        return true;
    }
};

struct StopAt final : ceres::IterationCallback {
    explicit StopAt(double cost) : target(cost) {}
    ceres::CallbackReturnType operator()(const ceres::IterationSummary& iteration) override {
        return iteration.cost <= target ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
    }
    double target;
};

/// In BAL's own frame, as the file has it.
std::array<double, 9> blockOf(const Rigid3d& cameraFromWorld, const Lensd& lens) {
    const Rigid3d pose = Rigid3d{rotationFromAxisAngle(Vec3d{kPi, 0, 0}), {}} * cameraFromWorld;
    const Vec3d turn = axisAngleOf(pose.rotation), shift = pose.translation;
    return {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z, lens.fx, lens.k1, lens.k2};
}

double runCeres(const BundleProblem& given, double target) {
    std::vector<Vec3d> points = given.points;
    std::vector<std::array<double, 9>> cameras;
    for (const BundleCamera& camera : given.cameras)
        cameras.push_back(blockOf(camera.cameraFromWorld, given.lenses[camera.lens].lens));
    ceres::Problem problem;
    for (const BundleObservation& o : given.observations)
        problem.AddResidualBlock(
            new ceres::AutoDiffCostFunction<Reprojection, 2, 9, 3>(new Reprojection{o.pixel}), nullptr,
            cameras[o.camera].data(), &points[o.point].x);
    ceres::Solver::Options options;
    options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
    for (Vec3d& point : points) options.linear_solver_ordering->AddElementToGroup(&point.x, 0);
    for (auto& camera : cameras) {
        options.linear_solver_ordering->AddElementToGroup(camera.data(), 1);
        if (!given.lenses[0].free.k2) problem.SetManifold(camera.data(), new ceres::SubsetManifold(9, {8}));
    }
    StopAt stop(target);
    options.callbacks = {&stop};
    options.linear_solver_type = ceres::DENSE_SCHUR;
    options.num_threads = threadCount();
    options.logging_type = ceres::SILENT;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    return summary.final_cost;
}

double runOurs(const BundleProblem& problem, Precision precision, double target) {
    const auto backend = makeCpuBackend();
    BundleSolver solver(*backend, problem, {.precision = precision});
    while (!solver.finished() && solver.summary().finalCost > target) solver.step(Watch::None);
    return solver.summary().finalCost;
}

struct Timing {
    double wallSeconds = 1e9, processorSeconds = 1e9, cost = 0;

    template <class Run>
    void add(const Run& run) {
        const Stopwatch stopwatch;
        const std::clock_t start = std::clock();
        cost = run();
        processorSeconds = minOf(processorSeconds, double(std::clock() - start) / CLOCKS_PER_SEC);
        wallSeconds = minOf(wallSeconds, stopwatch.seconds());
    }

    void print(const char* name, const Timing& peer) const {
        fmt::print("  {:6} cost {:10.2f} {:7.1f} ms ({:4.1f}x), processor time {:7.1f} ms ({:4.1f}x)\n", name,
                   cost, 1e3 * wallSeconds, peer.wallSeconds / wallSeconds, 1e3 * processorSeconds,
                   peer.processorSeconds / processorSeconds);
    }
};

void race(BundleProblem problem, int runs) {
    for (const bool k2 : {false, true}) {
        for (BundleLens& lens : problem.lenses) lens.free = {.focal = true, .k1 = true, .k2 = k2};
        const double target = 1.001 * runCeres(problem, 0);
        Timing peer, f64, f32;
        for (int run = 0; run < runs; ++run) {
            peer.add([&] { return runCeres(problem, target); });
            f64.add([&] { return runOurs(problem, Precision::F64, target); });
            f32.add([&] { return runOurs(problem, Precision::F32, target); });
        }
        fmt::print("k2 {}, {} threads, to a cost of {:.2f}\n", k2 ? "free" : "held", threadCount(), target);
        peer.print("Ceres", peer);
        f64.print("f64", peer);
        f32.print("f32", peer);
    }
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    if (argc < 2) {
        std::fputs("Usage: bench-ceres BAL_FILE [RUNS]\n", stderr);
        return 2;
    }
    maquette::race(maquette::readBal(argv[1]), argc > 2 ? std::stoi(argv[2]) : 5);
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
