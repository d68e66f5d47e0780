#include "core/surface/contour.h"

#include "core/surface/bricks.h"
#include "core/surface/mesh_health.h"
#include "tests/support/test.h"
#include "tests/surface/captures.h"

namespace maquette::surface {

class ContourTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    /// Random signs meet every case of the cube, whole and collapsed. Nothing is trimmed or mended here.
    void anyFieldGivesAClosedSurface() {
        FETCH_BACKEND();
        test::HostCloud cloud;
        Random random(5);
        for (int i = 0; i < 4000; ++i) {
            const float x = random.uniform();
            cloud.add({x * x, x * random.uniform(), 0}, {0, 0, 1}, 0.002f + 0.05f * x);
        }
        const DeviceCloud samples = cloud.upload(backend);
        Volume volume = buildVolume(backend, sortSamples(backend, samples, {}, {}));
        QCOMPARE_GE(volume.levelCount(), 4);
        std::vector<float> distances(volume.distances.size(), 1);
        for (int i = 0; i < volume.levelStarts[volume.levelCount() - 1] * kBrickCells; ++i)
            distances[i] = random.uniform(-1, 1);
        volume.distances.upload(distances);
        const Contour contour = extractContour(backend, volume, 0);
        const MeshHealth health =
            meshHealth({.positions = contour.positions.download(), .faces = contour.faces.download()});
        QCOMPARE_GT(contour.faces.count(), 20'000);
        QCOMPARE(health.borderEdges, 0);
        QCOMPARE_GT(health.volume, 0.0);
        QCOMPARE_LT(health.nonManifoldEdges, contour.faces.count() / 1000);
    }
};
MAQUETTE_TEST(ContourTest)

}  // namespace maquette::surface

#include "contour_test.moc"
