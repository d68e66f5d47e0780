#include "core/bundle/bundle.h"
#include "core/io/bal.h"
#include "tests/bundle/scenes.h"
#include "tests/reference_bundle/ceres_reference.h"
#include "tests/support/test.h"

namespace maquette::test {
namespace {

BundleProblem noisyScene(std::vector<LensModel> models, int lenses, LensFreedom free,
                         double outlierShare = 0) {
    return makeScene({.points = 120,
                      .trackLength = 6,
                      .models = std::move(models),
                      .lenses = lenses,
                      .free = free,
                      .noisePx = 0.5,
                      .outlierShare = outlierShare});
}

/// Solves with both precisions and compares with Ceres. `f32Looseness` scales that precision's tolerances,
/// except the cost's.
void compare(Backend& backend, const BundleProblem& truth, BundleOptions options = {},
             double f32Looseness = 1) {
    const BundleProblem start = perturbed(truth);
    BundleProblem reference = start;
    const double referenceCost = adjustWithCeres(reference, options);
    if (start.heldPoints.empty() && start.cameraPriors.empty() && !start.cameras[1].held)
        reference = inFrameOf(start, reference);
    options.costTolerance = 1e-12;
    options.maxIterations = 300;
    for (const Precision precision : {Precision::F64, Precision::F32}) {
        options.precision = precision;
        const double looseness = precision == Precision::F32 ? f32Looseness : 1;
        BundleProblem problem = start;
        const BundleSummary summary = adjustBundle(backend, problem, options);
        const Difference difference = differenceOf(problem, reference);
        QCOMPARE_LT(std::abs(summary.finalCost / referenceCost - 1),
                    precision == Precision::F64 ? 1e-6 : 1e-3);
        QCOMPARE_LT(maxOf(difference.centre, difference.angle), 1e-4 * looseness);
        QCOMPARE_LT(maxOf(difference.lensPx, difference.distortion), 1e-2 * looseness);
    }
}

}  // namespace

class CeresTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { addBackendRows(); }

    void everyModel() {
        FETCH_BACKEND();
        for (const LensModel model : kAllModels) compare(backend, noisyScene({model}, 1, kAllFree));
    }

    void eachPartFreeOrFixed() {
        FETCH_BACKEND();
        for (const LensFreedom free : {LensFreedom{},
                                       {.focal = true},
                                       {.aspect = true},
                                       {.principal = true},
                                       {.k1 = true, .k2 = true},
                                       {.focal = true, .higher = true}})
            compare(backend, noisyScene({LensModel::OpenCv, LensModel::Fisheye}, 2, free));
    }

    void mixedModelsSharedAndPerPhoto() {
        FETCH_BACKEND();
        for (const ReducedSolver solver : {ReducedSolver::Direct, ReducedSolver::Iterative})
            for (const int lenses : {6, 8})
                compare(backend, noisyScene(kAllModels, lenses, {.focal = true, .aspect = true, .k1 = true}),
                        {.solver = solver});
    }

    void robustLosses() {
        FETCH_BACKEND();
        for (const LossKind loss : {LossKind::Huber, LossKind::Cauchy})
            compare(backend, noisyScene({LensModel::Radial}, 1, kAllFree, 0.03),
                    {.loss = loss, .lossScalePx = 2});
    }

    void heldPosesAndPoints() {
        FETCH_BACKEND();
        BundleProblem poses = noisyScene({LensModel::Radial}, 1, kAllFree), points = poses;
        poses.cameras[1].held = poses.cameras[6].held = true;
        points.heldPoints = {3, 40, 77, 78};
        compare(backend, poses);
        compare(backend, points);
    }

    void weightsAndPriors() {
        FETCH_BACKEND();
        BundleProblem problem = noisyScene({LensModel::Radial}, 1, kAllFree);
        for (std::size_t i = 0; i < problem.observations.size(); i += 3)
            problem.observations[i].weight = 0.25F;
        problem.lenses[0].prior = {.fx = 790, .cx = 640, .cy = 480};
        problem.lenses[0].priorDeviation = {.focalPx = 3, .principalPx = 2, .k2 = 0.01};
        for (const int i : {0, 3, 7}) {
            problem.cameraPriors.push_back(
                {i, problem.cameras[i].cameraFromWorld.centre() * 1.01, {0.01, 0.02, 0}});
            problem.controlPoints.push_back({i, problem.points[i] * 0.99, {0.01, 0.02, 0.005}});
        }
        for (const ReducedSolver solver : {ReducedSolver::Direct, ReducedSolver::Iterative})
            compare(backend, problem, {.solver = solver});
    }

    void aChainOf500CamerasWithFreeLenses() {
        FETCH_BACKEND();
        // The cost hardly feels a bend of the whole chain, which is 250 long, so f32 is slow to settle it.
        for (const int lenses : {1, 500})
            compare(backend,
                    makeScene({.cameras = 500,
                               .points = 5000,
                               .trackLength = 6,
                               .lenses = lenses,
                               .chain = true,
                               .noisePx = 0.5}),
                    {}, 1000);
    }

    void realProblemsEndAtCeressCost() {
        FETCH_BACKEND();
        struct Case {
            const char* file;
            bool k2;
            double ceresCost;  ///< Ceres 2.1, dense Schur.
        };
        constexpr const char *kLadybug = "bal/ladybug/problem-49-7776-pre.txt",
                             *kTrafalgar = "bal/trafalgar/problem-21-11315-pre.txt";
        if (dataPath(kLadybug).empty()) QSKIP("No test data");
        for (const auto [file, k2, ceresCost] : {Case{kLadybug, true, 13'344.24},
                                                 {kLadybug, false, 13'568.64},
                                                 {kTrafalgar, true, 30'378.64},
                                                 {kTrafalgar, false, 33'605.20}})
            for (const Precision precision : {Precision::F64, Precision::F32}) {
                BundleProblem problem = readBal(dataPath(file));
                for (BundleLens& lens : problem.lenses) lens.free = {.focal = true, .k1 = true, .k2 = k2};
                adjustBundle(backend, problem, {.precision = precision});
                QCOMPARE_LT(squaredCost(problem), 1.001 * ceresCost);
            }
    }
};
MAQUETTE_TEST(CeresTest)

}  // namespace maquette::test

#include "ceres_test.moc"
