#include "core/refine/remesh.h"

#include "core/refine/adopt.h"
#include "core/refine/repair.h"
#include "core/surface/mesh_health.h"
#include "tests/refine/scenes.h"
#include "tests/support/test.h"

namespace maquette::refine {
namespace {

Geometry remeshed(Backend& backend, const Geometry& geometry, float faceAreaPx) {
    std::vector<test::Shot> shots;
    for (const synthetic::Camera& camera : test::camerasAbove(3)) shots.push_back({camera, {213, 187}});
    WorkMesh mesh(backend, test::upload(backend, geometry));
    const Survey survey(mesh, test::photosOf(backend, shots));
    const EdgeLimits limits = edgeLimits(faceAreaPx, 0);
    survey.measurePixels(mesh);
    decimate(mesh, limits);
    subdivide(mesh, limits, survey);
    evenOut(mesh, limits);
    return download(mesh.toMesh());
}

}  // namespace

class RemeshTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void reachesTheFaceAreaFromBothSides() {
        FETCH_BACKEND();
        for (const int cells : {1, 7, 120}) {
            const Geometry mesh = remeshed(backend, test::sheet(0.2f, cells), 16);
            const MeshHealth health = meshHealth(mesh);
            QVERIFY(health.sound() && health.unusedVertices == 0 && test::allFaceUp(mesh));
            QCOMPARE_LT(std::abs(health.area - 0.16), 1e-5);
            const double areaPx = health.area / double(mesh.faces.size()) / square(test::kPixel);
            QCOMPARE_GT(areaPx, 6.0);
            QCOMPARE_LT(areaPx, 30.0);
        }
    }

    void keepsARidgeWhileItDecimates() {
        FETCH_BACKEND();
        Geometry roof = test::sheet(0.2f, 100);
        for (Vec3f& position : roof.positions) position.z = -std::abs(position.x);
        const Geometry mesh = remeshed(backend, roof, 30);
        QVERIFY(meshHealth(mesh).sound());
        QCOMPARE_LT(mesh.faces.size(), roof.faces.size() / 4);
        for (const Vec3i face : mesh.faces) {
            const Vec3f centre =
                (mesh.positions[face.x] + mesh.positions[face.y] + mesh.positions[face.z]) / 3;
            QCOMPARE_LT(std::abs(centre.z + std::abs(centre.x)), 1.5f * test::kPixel);
        }
    }

    void closesSmallHolesOnly() {
        FETCH_BACKEND();
        Geometry geometry = test::sheet(10, 20);
        std::erase_if(geometry.faces, [&](Vec3i face) {
            const Vec3f p = geometry.positions[face.x];
            return (p.x == -5 && p.y == -5) || (p.x >= 0 && p.x < 5 && p.y >= 0 && p.y < 5);
        });
        geometry.positions.insert(geometry.positions.end(), {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}});
        geometry.faces.push_back({441, 442, 443});
        WorkMesh mesh(backend, test::upload(backend, geometry));
        makeManifold(mesh);
        closeHoles(mesh, 12);
        const Geometry closed = download(mesh.toMesh());
        QVERIFY(meshHealth(closed).sound() && test::allFaceUp(closed));
        QCOMPARE(meshHealth(closed).borderEdges, 80 + 20 + 3);
    }

    void dropsWhatBreaksOffButNotWhatCameLoose() {
        FETCH_BACKEND();
        Geometry geometry = test::sheet(10, 20);
        geometry.positions.insert(geometry.positions.end(), {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}});
        geometry.faces.push_back({441, 442, 443});
        WorkMesh mesh(backend, test::upload(backend, geometry));
        for (Vec3i& face : geometry.faces)
            if (geometry.positions[face.x].x == -9) face = noFace();  // Cuts a strip off the sheet.
        mesh.faces.upload(geometry.faces);
        mesh.compact();
        QCOMPARE(meshHealth(download(mesh.toMesh())).pieces, 3);
        dropScraps(mesh);
        QCOMPARE(mesh.faces.count(), 18 * 40 + 1);
    }

    void makesAnyFacesManifold() {
        FETCH_BACKEND();
        Geometry geometry = test::sheet(0.2f, 12);
        Random random(5);
        std::erase_if(geometry.faces, [&](Vec3i) { return random.below(4) == 0; });
        for (int i = 0; i < 60; ++i)
            geometry.faces.push_back({random.below(169), random.below(169), random.below(169)});
        geometry.faces.push_back(geometry.faces.front());
        geometry.positions[30].x = std::numeric_limits<float>::quiet_NaN();
        QVERIFY(!meshHealth(geometry).sound());
        WorkMesh mesh(backend, test::upload(backend, geometry));
        makeManifold(mesh);
        const Geometry repaired = download(mesh.toMesh());
        QVERIFY(meshHealth(repaired).sound());
        QCOMPARE_GT(repaired.faces.size(), 200U);
        const MeshHealth health = meshHealth(remeshed(backend, repaired, 200));
        QCOMPARE(health.nonManifoldEdges + health.nonManifoldVertices, 0);
    }

    void adoptsLooseFacesThatPointEitherWay() {
        FETCH_BACKEND();
        const Geometry whole = test::sheet(0.2f, 5);
        Geometry loose;
        for (const Vec3i face : whole.faces) {
            const int first = int(loose.positions.size());
            for (int k = 0; k < 3; ++k) loose.positions.push_back(whole.positions[face[k]]);
            loose.faces.push_back(first % 9 == 0 ? Vec3i{first, first + 2, first + 1}
                                                 : Vec3i{first, first + 1, first + 2});
        }
        const synthetic::Camera camera = test::camerasAbove(1).front();
        const SparseModel cameras{{camera.lens}, {{true, 0, camera.cameraFromWorld}}};
        const Geometry adopted = download(adoptMesh(backend, loose, cameras));
        QCOMPARE(adopted.positions.size(), whole.positions.size());
        QVERIFY(meshHealth(adopted).sound() && test::allFaceUp(adopted));
        for (Vec3f& position : loose.positions) position.z += 5;
        QVERIFY(adoptMesh(backend, loose, cameras).faces.empty());
    }
};
MAQUETTE_TEST(RemeshTest)

}  // namespace maquette::refine

#include "remesh_test.moc"
