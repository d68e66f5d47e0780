#include "core/surface/mesh_health.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

Geometry withFaces(std::vector<Vec3i> faces) {
    return {.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}}, .faces = std::move(faces)};
}

}  // namespace

class MeshHealthTest : public QObject {
    Q_OBJECT
private slots:
    void measuresATetrahedron() {
        const MeshHealth health = meshHealth(withFaces({{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}));
        QVERIFY(health.sound());
        QCOMPARE(health.borderEdges, 0);
        QCOMPARE(health.pieces, 1);
        QCOMPARE(health.unusedVertices, 1);
        QCOMPARE(health.volume, 1.0 / 6);
        QCOMPARE(health.area, 1.5 + std::sqrt(0.75));
    }

    void findsEachFault() {
        QCOMPARE(meshHealth(withFaces({{0, 1, 4}})).degenerateFaces, 1);
        QCOMPARE(meshHealth(withFaces({{0, 1, 2}, {0, 1, 3}})).nonManifoldEdges, 1);
        QCOMPARE(meshHealth(withFaces({{0, 2, 1}, {2, 0, 3}, {0, 2, 4}})).nonManifoldEdges, 1);
        const MeshHealth bowTie = meshHealth(withFaces({{0, 1, 2}, {0, 3, 4}}));
        QCOMPARE(bowTie.nonManifoldVertices, 1);
        QCOMPARE(bowTie.borderEdges, 6);
    }
};
MAQUETTE_TEST(MeshHealthTest)

}  // namespace maquette

#include "mesh_health_test.moc"
