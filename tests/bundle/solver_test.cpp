#include <limits>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/bundle/bundle.h"
#include "core/bundle/patches.h"
#include "tests/bundle/scenes.h"
#include "tests/support/test.h"

namespace maquette::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Both precisions with both solvers.
std::vector<BundleOptions> variants() {
    std::vector<BundleOptions> all;
    for (const Precision precision : {Precision::F64, Precision::F32})
        for (const ReducedSolver solver : {ReducedSolver::Direct, ReducedSolver::Iterative})
            all.push_back({.costTolerance = 1e-10, .precision = precision, .solver = solver});
    return all;
}

BundleProblem solved(Backend& backend, BundleProblem problem, const BundleOptions& options = {}) {
    adjustBundle(backend, problem, options);
    return problem;
}

bool identical(const BundleProblem& a, const BundleProblem& b) {
    const Difference d = differenceOf(a, b);
    return d.centre == 0 && d.point == 0 && d.lensPx == 0 && d.distortion == 0;
}

QStringList codesOf(const BundleSummary& summary) {
    QStringList codes;
    for (const Warning& warning : summary.warnings) codes << warning.code.c_str();
    return codes;
}

}  // namespace

class SolverTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { addBackendRows(); }

    void recoversEveryLensModelInOneProblem() {
        FETCH_BACKEND();
        // Two lenses are shared, and four belong to one camera each.
        const BundleProblem truth =
            makeScene({.points = 160, .trackLength = 6, .models = kAllModels, .lenses = 6, .free = kAllFree});
        const BundleProblem start = perturbed(truth);
        for (const BundleOptions& options : variants()) {
            BundleProblem problem = start;
            const BundleSummary summary = adjustBundle(backend, problem, options);
            QCOMPARE(summary.stop, BundleStop::Converged);
            QCOMPARE(summary.initialCost, squaredCost(start));
            QCOMPARE_LT(squaredCost(problem), 1e-12);
            const Difference error = differenceOf(problem, inFrameOf(start, truth));
            QCOMPARE_LT(maxOf(error.centre, error.point), 1e-6);
            QCOMPARE_LT(maxOf(error.lensPx, error.distortion), 1e-4);
        }
    }

    void aFamilySharesAllButItsOwnNumbers() {
        FETCH_BACKEND();
        BundleProblem truth = makeScene({.points = 300, .trackLength = 6, .lenses = 8});
        for (std::size_t i = 0; i < truth.lenses.size(); ++i) {
            BundleLens& entry = truth.lenses[i];
            entry.lens = sampleLens(LensModel::Radial);
            entry.lens.fx = entry.lens.fy = entry.lens.fx * (1 + 0.03 * double(i));
            entry.lens.rolls = entry.free.spin = true;
            entry.lens.spin = Vec3d{std::sin(i), std::cos(2 * i), std::sin(3 * i)} * 0.01;
            entry.family = 0;
            entry.own = {.focal = true, .spin = true};
        }
        for (BundleObservation& seen : truth.observations) {
            const BundleCamera& camera = truth.cameras[seen.camera];
            seen.pixel =
                truth.lenses[camera.lens].lens.project(camera.cameraFromWorld * truth.points[seen.point]);
        }
        BundleProblem start = truth;
        for (BundleLens& entry : start.lenses) {
            entry.lens.fx = entry.lens.fy = truth.lenses[3].lens.fx;
            entry.lens.k1 += 0.02;
            entry.lens.spin = {};
        }
        for (const BundleOptions& options : variants()) {
            const BundleProblem problem = solved(backend, start, options);
            for (std::size_t i = 0; i < truth.lenses.size(); ++i) {
                const Lensd &found = problem.lenses[i].lens, &right = truth.lenses[i].lens;
                QCOMPARE(found.k1, problem.lenses[0].lens.k1);
                QCOMPARE_LT(std::abs(found.fx - right.fx), 0.05);
                QCOMPARE_LT(norm(found.spin - right.spin), 1e-4);
            }
        }
    }

    void allVariantsReachOneOptimumAroundWarpAndBlockEdges() {
        FETCH_BACKEND();
        for (const int points : {31, 32, 33, 64, 65, 127, 128, 129, 257}) {
            const BundleProblem start = perturbed(
                makeScene({.cameras = 4, .points = points, .free = {.focal = true}, .noisePx = 0.5}));
            const double reference = squaredCost(solved(cpu(), start, variants()[0]));
            QCOMPARE_LT(reference, 0.25 * 4 * points);
            for (const BundleOptions& options : variants()) {
                BundleProblem problem = start;
                const BundleSummary summary = adjustBundle(backend, problem, options);
                QCOMPARE_LT(std::abs(summary.finalCost / reference - 1), 1e-7);
                QCOMPARE_LT(std::abs(summary.finalCost / squaredCost(problem) - 1), 1e-10);
            }
        }
    }

    void leavesAloneWhatIsHeld() {
        FETCH_BACKEND();
        BundleProblem truth = makeScene({.models = {LensModel::OpenCv}, .free = {.k1 = true}});
        truth.cameras[1].held = truth.cameras[5].held = true;
        truth.heldPoints = {7};
        for (const BundleOptions& options : variants()) {
            const BundleProblem problem = solved(backend, perturbed(truth), options);
            QVERIFY(problem.points[7] == truth.points[7]);
            QVERIFY(problem.cameras[5].cameraFromWorld.translation ==
                    truth.cameras[5].cameraFromWorld.translation);
            QCOMPARE(differenceOf(problem, truth).lensPx, 0.0);
            QCOMPARE_LT(differenceOf(problem, truth).point, 1e-7);
        }
    }

    void refinesPointsAloneAndPosesAlone() {
        FETCH_BACKEND();
        BundleProblem onlyPoints = makeScene({.free = {}}), onlyPoses = onlyPoints;
        for (BundleCamera& camera : onlyPoints.cameras) camera.held = true;
        for (int i = 0; i < int(onlyPoses.points.size()); ++i) onlyPoses.heldPoints.push_back(i);
        for (const BundleOptions& options : variants()) {
            QCOMPARE_LT(differenceOf(solved(backend, perturbed(onlyPoints), options), onlyPoints).point,
                        1e-8);
            QCOMPARE_LT(differenceOf(solved(backend, perturbed(onlyPoses), options), onlyPoses).centre, 1e-8);
        }
    }

    void priorsPlaceASceneInSurveyedCoordinates() {
        FETCH_BACKEND();
        const Vec3d offset{5e5, 4e6, 300};
        BundleProblem truth = makeScene({});
        for (Vec3d& point : truth.points) point += offset;
        for (BundleCamera& camera : truth.cameras)
            camera.cameraFromWorld.translation -= camera.cameraFromWorld.rotation * offset;
        BundleProblem byCameras = truth, byPoints = truth;
        for (const int i : {0, 3, 7}) {
            byCameras.cameraPriors.push_back(
                {i, truth.cameras[i].cameraFromWorld.centre(), {0.01, 0.02, 0.03}});
            byPoints.controlPoints.push_back({i, truth.points[i], {0.01, 0.02, 0.03}});
        }
        for (const BundleOptions& options : variants())
            for (const BundleProblem& anchored : {byCameras, byPoints})
                QCOMPARE_LT(differenceOf(solved(backend, perturbed(anchored), options), truth).point, 1e-5);
    }

    void robustLossesDiscountOutliers() {
        FETCH_BACKEND();
        const BundleProblem truth =
            makeScene({.trackLength = 7, .free = {}, .noisePx = 0.1, .outlierShare = 0.05});
        const BundleProblem start = perturbed(truth);
        const auto errorWith = [&](LossKind loss) {
            return differenceOf(solved(backend, start, {.loss = loss}), inFrameOf(start, truth)).centre;
        };
        const double plain = errorWith(LossKind::Squared);
        QCOMPARE_LT(errorWith(LossKind::Huber), plain / 4);
        QCOMPARE_LT(errorWith(LossKind::Cauchy), plain / 8);
    }

    void aPointSeenTwiceByOneCameraCountsAsADoubleWeight() {
        FETCH_BACKEND();
        BundleProblem twice = perturbed(makeScene({.noisePx = 0.5})), weighted = twice;
        for (int i = 0; i < 100; ++i) {
            twice.observations.insert(twice.observations.end(), 3, BundleObservation(twice.observations[i]));
            weighted.observations[i].weight = 2;
        }
        const BundleOptions oneStep{.maxIterations = 1};
        QCOMPARE_LT(differenceOf(solved(backend, twice, oneStep), solved(backend, weighted, oneStep)).point,
                    1e-9);
    }

    void namesWhatIsOddAndCarriesOn() {
        FETCH_BACKEND();
        BundleProblem start = perturbed(makeScene({}));
        const Rigid3d worldFromFirst = inverse(start.cameras[0].cameraFromWorld);
        start.cameras.push_back({.cameraFromWorld = {.translation = {kNan, 0, 0}}});
        start.points.insert(
            start.points.end(),
            {worldFromFirst * Vec3d{0, 0, 3}, worldFromFirst * Vec3d{0, 0, -3}, {kNan, 0, 0}});
        start.observations.insert(start.observations.end(), {{0, 200, {600, 400}}, {0, 201, {600, 400}}});
        for (BundleOptions options : variants())
            for (const bool drop : {false, true}) {
                options.dropBehind = drop;
                BundleProblem problem = start;
                const BundleSummary summary = adjustBundle(backend, problem, options);
                QCOMPARE(codesOf(summary),
                         (QStringList{"camera_without_points", "point_seen_once",
                                      drop ? "observations_dropped" : "point_behind_camera"}));
                QCOMPARE_LT(summary.finalCost, 1e-10);
                QCOMPARE(problem.points[201] == start.points[201], drop);
            }
    }

    void refusesBrokenProblemsByName() {
        FETCH_BACKEND();
        const auto subjectAfter = [&](void (*damage)(BundleProblem&)) -> std::string {
            BundleProblem problem = makeScene({});
            damage(problem);
            try {
                adjustBundle(backend, problem);
            } catch (const Error& error) {
                return error.info().subject;
            }
            return {};
        };
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.points[9].y = kNan; }), "point 9");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.cameras[2].cameraFromWorld.translation.x = kNan; }),
                 "camera 2");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.lenses[0].lens.k1 = kNan; }), "lens 0");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.observations[5].pixel.x = kNan; }), "observation 5");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.observations[6].point = 200; }), "observation 6");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.observations[0].camera = -1; }), "observation 0");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.cameras[3].lens = 1; }), "camera 3");
        QCOMPARE(subjectAfter([](BundleProblem& p) { p.cameraPriors = {{1}, {1}}; }), "camera prior 1");
        BundleProblem empty;
        QCOMPARE(adjustBundle(backend, empty).stop, BundleStop::NothingToDo);
    }

    void givesTheSameBytesWhateverTheThreadsOrWatch() {
        FETCH_BACKEND();
        const BundleProblem start = perturbed(makeScene({.cameras = 12, .points = 700, .noisePx = 0.5}));
        for (BundleOptions options : variants()) {
            options.maxIterations = 3;
            const BundleProblem expected = solved(backend, start, options);
            const ThreadLimit limit(1);
            BundleProblem problem = start;
            BundleSolver solver(backend, problem, options);
            while (!solver.finished()) solver.step(Watch::Snapshots);
            solver.writeTo(problem);
            QCOMPARE(solver.summary().stop, BundleStop::IterationLimit);
            QVERIFY(identical(problem, expected));
        }
    }

    void aSnapshotShowsTheResidualsInTheCallersOrder() {
        FETCH_BACKEND();
        const BundleProblem problem = perturbed(makeScene({.noisePx = 0.5}));
        BundleSolver solver(backend, problem, {});
        const StepRecord record = solver.step(Watch::Snapshots);
        const auto residuals = record.snapshot->find("residuals")->download<Vec2f>();
        const auto points = record.snapshot->find("points")->download<Vec3f>();
        const auto poses = record.snapshot->find("poses")->download<Rigid3f>();
        BundleProblem now = problem;
        solver.writeTo(now);
        for (std::size_t i = 0; i < residuals.size(); ++i) {
            const BundleObservation& o = problem.observations[i];
            const Vec2d pixel = now.lenses[0].lens.project((poses[o.camera] * points[o.point]).as<double>());
            QCOMPARE_LT(norm(pixel - o.pixel - residuals[i].as<double>()), 0.01);
        }
        QCOMPARE(record.value("cost"), squaredCost(now));
    }

    void theLossMayChangeBetweenSteps() {
        FETCH_BACKEND();
        const BundleProblem start =
            perturbed(makeScene({.trackLength = 6, .noisePx = 0.5, .outlierShare = 0.02}));
        BundleSolver solver(backend, start, {.costTolerance = 1e-8});
        solver.step(Watch::Steps);
        solver.options().loss = LossKind::Huber;
        solver.runToEnd();
        BundleProblem problem = start;
        const double expected = adjustBundle(backend, problem, solver.options()).finalCost;
        QCOMPARE_LT(std::abs(solver.summary().finalCost / expected - 1), 1e-5);
    }

    void deviationsMatchTheScatterOverManyNoises() {
        FETCH_BACKEND();
        constexpr int kRuns = 40;
        double squares = 0;
        for (unsigned seed = 0; seed < kRuns; ++seed) {
            const BundleProblem truth = makeScene({.cameras = 6,
                                                   .points = 60,
                                                   .free = {.focal = true, .principal = true},
                                                   .noisePx = 1,
                                                   .seed = seed});
            const BundleProblem problem = solved(backend, truth);
            const LensDeviation deviation = lensDeviations(backend, problem)[0];
            QCOMPARE(deviation.k1, 0.0);
            squares += square((problem.lenses[0].lens.fx - truth.lenses[0].lens.fx) / deviation.focalPx);
        }
        QCOMPARE_LT(std::abs(std::sqrt(squares / kRuns) - 1), 0.3);
    }

    void patchesOverstateADeviationOnlyALittle() {
        FETCH_BACKEND();
        const BundleProblem whole =
            makeScene({.cameras = 40, .points = 1500, .trackLength = 5, .free = {.focal = true, .k1 = true}});
        const double exact = lensDeviations(backend, whole)[0].k1,
                     parted = lensDeviations(backend, bundle::inPatches(whole, 20))[0].k1;
        QCOMPARE_GT(parted, exact);
        QCOMPARE_LT(parted, 2 * exact);
    }

    void aLongSceneIsFactorisedAndACompactOneIsNot() {
        FETCH_BACKEND();
        const auto solverFor = [&](const SceneSpec& spec) {
            return BundleSolver(backend, makeScene(spec), {.precision = Precision::F32}).summary().solver;
        };
        QCOMPARE(solverFor({.cameras = 5000, .points = 20'000, .chain = true}), ReducedSolver::Direct);
        QCOMPARE(solverFor({.cameras = 700, .points = 40, .trackLength = 600}), ReducedSolver::Iterative);
    }

    void aLensPriorActsAsOneMoreMeasurement() {
        FETCH_BACKEND();
        BundleProblem problem = makeScene({.free = {.focal = true}});
        BundleLens& entry = problem.lenses[0];
        entry.priorDeviation.focalPx = lensDeviations(backend, problem)[0].focalPx;
        entry.prior.fx = entry.lens.fx + 0.2;
        for (const BundleOptions& options : variants())
            QCOMPARE_LT(std::abs(solved(backend, problem, options).lenses[0].lens.fx - (entry.lens.fx + 0.1)),
                        1e-3);
    }
};
MAQUETTE_TEST(SolverTest)

}  // namespace maquette::test

#include "solver_test.moc"
