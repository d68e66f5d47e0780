#include "core/refine/refine.h"

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/surface/mesh_health.h"
#include "tests/refine/scenes.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::kPixel;

constexpr float kHalf = 0.2f, kRadius = 0.2f, kSunk = 0.15f;

/// The cap of a ball stands out of the ground.
const synthetic::Scene& dome() {
    static const synthetic::Scene scene = [] {
        synthetic::Scene made = test::ground();
        made.add(synthetic::sphere({0, 0, -kSunk}, kRadius));
        return made;
    }();
    return scene;
}

const std::vector<test::Shot>& domeShots() {
    static const std::vector<test::Shot> shots = test::shoot(dome(), test::camerasAbove(6));
    return shots;
}

bool isOnRim(Vec3f position) {
    return maxOf(std::abs(position.x), std::abs(position.y)) > kHalf * 0.9999f;
}

/// The true surface with waves three pixels high on it, and shaken by one pixel.
Geometry roughDome() {
    Geometry mesh = test::sheet(kHalf, 30);
    Random random(7);
    for (Vec3f& p : mesh.positions) {
        if (isOnRim(p)) continue;
        p.z = maxOf(std::sqrt(maxOf(square(kRadius) - p.x * p.x - p.y * p.y, 0.0f)) - kSunk, 0.0f);
        p += Vec3f{random.normal(), random.normal(),
                   random.normal() + 3 * std::sin(31.4f * p.x) * std::sin(47.1f * p.y)} *
             kPixel;
    }
    return mesh;
}

double meanErrorPx(const Geometry& mesh) {
    double sum = 0;
    for (const Vec3f position : mesh.positions) sum += std::abs(dome().distance(position.as<double>()));
    return sum / double(mesh.positions.size()) / kPixel;
}

Geometry refined(Backend& backend, const Geometry& mesh, const std::vector<test::Shot>& shots,
                 const RefineOptions& options = {}) {
    return download(
        test::refineMesh(backend, test::upload(backend, mesh), test::photosOf(backend, shots), options));
}

}  // namespace

class RefineTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void removesMostOfTheError() {
        FETCH_BACKEND();
        const Geometry start = roughDome();
        for (const PairDirection direction :
             {PairDirection::Both, PairDirection::Alternating, PairDirection::One}) {
            const Geometry mesh = refined(backend, start, domeShots(), {.direction = direction});
            QCOMPARE_LT(meanErrorPx(mesh), 0.15 * meanErrorPx(start));
            QVERIFY(meshHealth(mesh).sound());
            QVERIFY(test::allFaceUp(mesh));
            QCOMPARE(meshHealth(mesh).pieces, 1);
            for (const Vec3f position : start.positions)
                QVERIFY(!isOnRim(position) ||
                        std::ranges::find(mesh.positions, position) != mesh.positions.end());
        }
    }

    void worksInAnyUnit() {
        FETCH_BACKEND();
        for (const float scale : {1.0f / 256, 4096.0f}) {
            Geometry mesh = roughDome();
            std::vector<test::Shot> shots = domeShots();
            for (Vec3f& position : mesh.positions) position *= scale;
            for (test::Shot& shot : shots) shot.camera.cameraFromWorld.translation *= scale;
            mesh = refined(backend, mesh, shots);
            for (Vec3f& position : mesh.positions) position *= 1 / scale;
            QCOMPARE_LT(meanErrorPx(mesh), 0.15 * meanErrorPx(roughDome()));
        }
    }

    void aBareSurfaceStaysWithinHalfAPixel() {
        FETCH_BACKEND();
        const Geometry mesh =
            refined(backend, test::sheet(kHalf, 30), test::shoot(test::ground(0), test::camerasAbove(6)));
        double sum = 0;
        for (const Vec3f position : mesh.positions) sum += square(position.z / kPixel);
        QCOMPARE_LT(std::sqrt(sum / double(mesh.positions.size())),
                    0.5);  // Noise is all that these photos show.
    }

    void givesTheSameBytesWhileWatchedOnOneThread() {
        FETCH_BACKEND();
        const Geometry expected = refined(backend, roughDome(), domeShots());
        const ThreadLimit limit(1);
        RefineSolver solver(backend, test::upload(backend, roughDome()),
                            test::photosOf(backend, domeShots()));
        std::vector<StepRecord> iterations;
        for (float progress = 0; !solver.finished();) {
            const StepRecord record = solver.step(Watch::Snapshots);
            QCOMPARE_GT(record.progress, progress);
            progress = record.progress;
            QCOMPARE(record.snapshot->find("movement")->count(), record.snapshot->find("positions")->count());
            if (record.phase == "refine") iterations.push_back(record);
        }
        const Geometry mesh = download(solver.takeMesh());
        QVERIFY(mesh.positions == expected.positions && mesh.faces == expected.faces);
        QCOMPARE_LT(iterations[RefineOptions().iterations - 1].value("energy"),
                    iterations[0].value("energy") / 2);
        Geometry before;
        before.positions = iterations.back().snapshot->find("positions_before")->download<Vec3f>();
        QCOMPARE_GT(meanErrorPx(before), 4 * meanErrorPx(mesh));
    }

    void keepsAMeshThatNoPairSees() {
        FETCH_BACKEND();
        const Geometry start = roughDome();
        RefineSolver solver(backend, test::upload(backend, start),
                            test::photosOf(backend, {domeShots()[0], domeShots()[0]}));
        solver.runToEnd();
        QCOMPARE(solver.pairCount(), 0);
        QVERIFY(download(solver.takeMesh()).positions == start.positions);
        QVERIFY(refined(backend, {}, domeShots()).faces.empty());
    }
};
MAQUETTE_TEST(RefineTest)

}  // namespace maquette

#include "refine_test.moc"
