#include "core/texture/simplify.h"

#include "core/base/parallel.h"
#include "core/proximity/shape_tree.h"
#include "core/surface/mesh_health.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"
#include "tests/texture/meshes.h"

namespace maquette {
namespace {

Geometry simplify(Backend& backend, const Geometry& mesh, int maxFaces) {
    return download(test::simplified(backend, test::uploaded(backend, mesh), {.maxFaces = maxFaces}));
}

/// How far the vertices of one mesh lie from the faces of another at most, by trying all.
float farthestFrom(const Geometry& light, const Geometry& full) {
    float farthest = 0;
    for (const Vec3f point : full.positions) {
        float least = HUGE_VALF;
        for (const Vec3i face : light.faces) {
            const proximity::Triangle own{light.positions[face.x], light.positions[face.y],
                                          light.positions[face.z]};
            least = minOf(least, norm(own.nearestTo(point).offset));
        }
        farthest = maxOf(farthest, least);
    }
    return farthest;
}

/// Rolling ground, with one spike that costs little to lose.
Geometry spikedGround() {
    Geometry ground;
    test::addSheet(ground, 60, [](float x, float y) {
        return Vec3f{x, y, 0.2f * std::sin(5 * x) * std::cos(4 * y) + (x == 0 && y == 0 ? 0.06f : 0)};
    });
    return ground;
}

}  // namespace

class SimplifyTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void keepsAClosedShape() {
        FETCH_BACKEND();
        const Geometry mesh = simplify(backend, test::torus(120), 4000);
        QVERIFY(mesh.faces.size() <= 4000 && mesh.faces.size() > 3900);
        const MeshHealth health = meshHealth(mesh);
        QVERIFY(health.sound());
        QCOMPARE(health.borderEdges + health.unusedVertices, 0);
        QCOMPARE(2 * mesh.positions.size(), mesh.faces.size());  // Euler's formula, for one handle.
        QCOMPARE_LT(std::abs(health.volume / (2 * square(kPi * 0.4)) - 1), 0.005);
        for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
            const Vec3f p = mesh.positions[i], outward = p - normalized(Vec3f{p.x, p.y, 0});
            QCOMPARE_LT(std::abs(norm(outward) - 0.4f), 0.005f);
            QCOMPARE_GT(dot(mesh.normals[i], normalized(outward)), 0.95f);
        }
    }

    void keepsBordersAndCreases() {
        FETCH_BACKEND();
        Geometry roof;
        test::addSheet(roof, 80, [](float x, float y) { return Vec3f{x, y, -std::abs(x)}; });
        const Geometry mesh = simplify(backend, roof, 300);
        QCOMPARE_LE(mesh.faces.size(), 300U);
        QVERIFY(meshHealth(mesh).sound());
        QCOMPARE_LT(std::abs(meshHealth(mesh).area / meshHealth(roof).area - 1), 0.02);
        for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
            const Vec3f centre = test::centreOf(mesh, face);
            QCOMPARE_LT(std::abs(centre.z + std::abs(centre.x)), 0.004f);
        }
    }

    void stopsAtItsBoundAndKnowsItsError() {
        FETCH_BACKEND();
        const Geometry ground = spikedGround();
        const DeviceMesh full = test::uploaded(backend, ground);
        const DeviceMesh light = test::simplified(backend, full, {.maxFaces = 100, .maxError = 0.003f});
        const SimplifyError error = simplifyErrorOf(backend, full, light);
        QCOMPARE_LT(std::abs(error.size - std::sqrt(8.16f)), 0.001f);
        QCOMPARE_LT(std::abs(error.largest / farthestFrom(download(light), ground) - 1), 1e-3f);
        QVERIFY(error.shareOf(error.largest) <= 0.003 && error.shareOf(error.largest) > 0.002);
        QVERIFY(light.faces.count() > 100 && light.faces.count() < 900);
        QVERIFY(meshHealth(download(light)).sound());
    }

    void aRisingBoundMeetsTheBudgetWithLessError() {
        FETCH_BACKEND();
        const Geometry ground = spikedGround();
        SimplifyAims aims{.isEven = true, .firstBound = 0.002f};
        aims.pinned.resize(ground.positions.size());
        aims.pinned[1000] = 1;
        SimplifySolver solver(backend, test::uploaded(backend, ground), {.maxFaces = 400}, aims);
        solver.runToEnd();
        const Geometry light = download(solver.mesh());
        QCOMPARE_LE(light.faces.size(), 400U);
        QCOMPARE_LT(farthestFrom(light, ground), 0.6f * farthestFrom(simplify(backend, ground, 400), ground));
        QCOMPARE(std::ranges::count(light.positions, ground.positions[1000]), 1);
    }

    void leavesASmallMeshAlone() {
        FETCH_BACKEND();
        const Geometry original = test::torus(20), mesh = simplify(backend, original, 800);
        QVERIFY(mesh.positions == original.positions && mesh.faces == original.faces);
    }

    void stopsBeforePiecesVanish() {
        FETCH_BACKEND();
        Geometry scraps;
        for (int i = 0; i < 150; ++i)
            test::addSheet(scraps, 3, [&](float x, float y) { return Vec3f{x, y, float(i)}; });
        const Geometry mesh = simplify(backend, scraps, 100);
        QCOMPARE(meshHealth(mesh).pieces, 150);
        QVERIFY(meshHealth(mesh).sound());
        QCOMPARE_LE(mesh.faces.size(), 300U);
    }

    void givesTheSameBytesWatchedAndOnOneThread() {
        FETCH_BACKEND();
        const Geometry first = simplify(backend, test::torus(50), 1000);
        const ThreadLimit limit(1);
        SimplifySolver solver(backend, test::uploaded(backend, test::torus(50)), {.maxFaces = 1000});
        while (!solver.finished()) QVERIFY(solver.step(Watch::Snapshots).snapshot);
        const Geometry second = download(solver.mesh());
        QVERIFY(first.positions == second.positions && first.faces == second.faces);
    }
};
MAQUETTE_TEST(SimplifyTest)

}  // namespace maquette

#include "simplify_test.moc"
