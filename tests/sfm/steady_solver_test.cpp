#include "core/sfm/steady_solver.h"

#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {

class SteadySolverTest : public QObject {
    Q_OBJECT

    static constexpr int kCount = 18;
    const test::Capture capture_ = test::orbit(kCount, test::testLens(900));

    /// The true cameras, but for one in the middle.
    [[nodiscard]] EarlierCameras allButOne() const {
        EarlierCameras earlier{.held = {.lenses = capture_.lenses}};
        for (const test::Shot& shot : capture_.shots)
            earlier.held.photos.push_back({true, 0, shot.cameraFromWorld});
        earlier.held.photos[kCount / 2].placed = false;
        return earlier;
    }
    [[nodiscard]] std::pair<SparseModel, Holding> solve(Backend& backend, EarlierCameras earlier,
                                                        const CameraSolver::Options& options = {}) const {
        earlier.poses = earlier.held.photos;
        SteadySolver solver(backend, test::inputOf(capture_), std::move(earlier), options,
                            [](SparseModel&) {});
        solver.runToEnd();
        return {solver.takeResult().model, solver.holding()};
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void soundCamerasAreHeld() {
        FETCH_BACKEND();
        const auto [model, holding] = solve(backend, allButOne());
        QCOMPARE(holding.heldCount, kCount - 1);
        QCOMPARE(model.placedCount(), kCount);
        QVERIFY(largestMove(allButOne().held.photos, model.photos) == 0);
        QCOMPARE_LT(test::cameraError(model, capture_), 1e-3);
    }

    void theDampingReachesNewPhotos() {
        FETCH_BACKEND();
        const auto centreOfNew = [&](double damping) {
            CameraSolver::Options options;
            options.adjuster.damping = damping;
            return solve(backend, allButOne(), options).first.photos[kCount / 2].cameraFromWorld.centre();
        };
        QVERIFY(centreOfNew(100) != centreOfNew(1e-6));
    }

    void aDoubtfulSolveGivesOnlyItsFrame() {
        FETCH_BACKEND();
        EarlierCameras earlier = allButOne();
        earlier.isDoubtful = true;
        const auto [model, holding] = solve(backend, earlier);
        QCOMPARE(holding.upheaval, Upheaval::Doubtful);
        QCOMPARE(holding.heldCount, 0);
        QCOMPARE_LT(largestMove(earlier.held.photos, model.photos), kSteadyShare);
    }

    void aKinkThatTheNewPhotoShowsIsTakenOut() {
        FETCH_BACKEND();
        EarlierCameras earlier = allButOne();
        const Similarity kink{.rotation = rotationFromAxisAngle(Vec3d{radians(1.0), radians(1.0), 0})};
        for (int photo = kCount / 2; photo < kCount; ++photo) {
            Rigid3d& pose = earlier.held.photos[photo].cameraFromWorld;
            pose = movedCamera(pose, kink);
        }
        const auto [model, holding] = solve(backend, earlier);
        QCOMPARE(holding.upheaval, Upheaval::Contradicted);
        QCOMPARE_LT(test::cameraError(model, capture_), 0.2 * test::cameraError(earlier.held, capture_));
        QCOMPARE_LT(largestMove(earlier.held.photos, model.photos), 0.02);
    }
};
MAQUETTE_TEST(SteadySolverTest)

}  // namespace maquette

#include "steady_solver_test.moc"
