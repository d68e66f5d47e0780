#include "core/solid/solid.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/snapshot.h"
#include "core/base/transform.h"
#include "core/solid/skin.h"
#include "core/surface/mesh_health.h"
#include "core/surface/surface.h"
#include "core/synthetic/render.h"
#include "tests/support/crossings.h"
#include "tests/support/shapes.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr double kBall = 4 * kPi / 3;

struct Made {
    SolidBody body;
    SolidFigures figures;
    std::vector<Warning> warnings;
};

Made solidOf(Backend& backend, const Geometry& mesh, const SolidFrame& frame = {}, int resolution = 48) {
    SolidSolver solver(backend, mesh, frame, {.resolution = resolution});
    solver.runToEnd();
    return {solver.takeBody(), solver.figures(), solver.warnings()};
}

/// Empty for one closed, manifold piece that does not cut itself, and has the volume to within that share.
QString faultsOf(const Made& made, double volume, double share = 0.01) {
    const MeshHealth health = meshHealth(made.body.shape);
    const int crossings = test::crossings::countIn(made.body.shape);
    if (health.sound() && health.borderEdges == 0 && health.unusedVertices == 0 && health.pieces == 1 &&
        crossings == 0 && std::abs(health.volume / volume - 1) < share &&
        std::abs(made.figures.volume / health.volume - 1) < 1e-5)
        return {};
    return QString::asprintf("sound %d, %d open edges, %d pieces, %d crossings, volume %g or %g for %g",
                             int(health.sound()), health.borderEdges, health.pieces, crossings, health.volume,
                             made.figures.volume, volume);
}

Geometry ball(Vec3d centre = {}, double from = -1) {
    Geometry mesh;
    test::addBall(mesh, centre, 1, from);
    return mesh;
}

/// What eight noisy range scans from above show of a scene.
Geometry scanned(Backend& backend, const synthetic::Scene& scene) {
    constexpr double kFocalPx = 400;
    Geometry all;
    std::vector<float> footprints;
    for (int view = 0; view < 8; ++view) {
        const Vec3d eye{4 * std::cos(view * kPi / 4), 4 * std::sin(view * kPi / 4),
                        view % 2 == 0 ? 1.5 : 3.5};
        const synthetic::Camera camera{synthetic::centredLens(200, 200, kFocalPx),
                                       synthetic::lookAt(eye, {0, 0, 0.4})};
        const Rigid3f worldFromCamera = inverse(camera.cameraFromWorld).as<float>();
        const synthetic::Rendering seen = synthetic::renderGeometry(scene, camera);
        Random random(view);
        for (int y = 0; y < 200; ++y)
            for (int x = 0; x < 200; ++x) {
                if (seen.depth(x, y) == 0) continue;
                const Vec3d ray{(x + 0.5 - camera.lens.cx) / kFocalPx, (y + 0.5 - camera.lens.cy) / kFocalPx,
                                1};
                all.positions.push_back(worldFromCamera *
                                        (ray.as<float>() * (seen.depth(x, y) + 0.002f * random.normal())));
                all.normals.push_back(seen.normals(x, y));
                footprints.push_back(seen.depth(x, y) / float(kFocalPx));
            }
    }
    const DeviceCloud cloud{{backend, all.positions},
                            {backend, all.normals},
                            {backend, std::vector<Rgba8>(footprints.size())},
                            {backend, footprints},
                            {backend, std::vector<float>(footprints.size(), 1)}};
    return download(test::meshFromCloud(backend, cloud, {}));
}

}  // namespace

class SolidTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void theCheckFindsCrossings() {
        Geometry pair{.positions = {{0, 0, 0},
                                    {4, 0, 0},
                                    {0, 4, 0},
                                    {1, 1, -1},
                                    {1, 1, 1},
                                    {5, 5, 1},
                                    {1, 1, 0},
                                    {5, 1, 0},
                                    {5, 5, 0}}};
        const auto crossingsWith = [&](Vec3i face) {
            pair.faces = {{0, 1, 2}, face};
            return test::crossings::countIn(pair);
        };
        for (const Vec3i face : {Vec3i{3, 4, 5}, {0, 3, 4}, {6, 7, 8}, {1, 0, 6}, {6, 4, 5}})
            QCOMPARE(crossingsWith(face), 1);
        for (const Vec3i face : {Vec3i{4, 7, 8}, {1, 7, 8}, {2, 1, 8}, {1, 0, 4}})
            QCOMPARE(crossingsWith(face), 0);
    }

    // Noise has every case of a cube, with its vertices anywhere along the edges, and often at their ends.
    void noFieldGivesASkinThatCutsItself() {
        FETCH_BACKEND();
        const solid::Lattice lattice{.size = {40, 33, 33}};
        std::vector<float> values(lattice.count());
        Random random(1);
        for (float& value : values)
            value = 0.5f + (random.below(2) == 0 ? 1.0f : -1.0f) * std::exp(random.uniform(-5, 0));
        const Buffer<Vec3f> farOff(backend, std::vector<Vec3f>{{-90, 0, 0}, {-90, 1, 0}, {-90, 0, 1}});
        const Buffer<Vec3i> face(backend, std::vector<Vec3i>{{0, 1, 2}});
        const proximity::ShapeTree tree(backend, farOff, face);
        const Geometry skin = solid::skinOf(backend, {tree.view()}, {lattice, {backend, values}}, {}).shape;
        const MeshHealth health = meshHealth(skin);
        QCOMPARE_GT(skin.faces.size(), 100'000U);
        QVERIFY(health.sound() && health.borderEdges == 0);
        QCOMPARE(test::crossings::countIn(skin), 0);
    }

    void keepsAClosedMeshWithItsColours() {
        FETCH_BACKEND();
        Geometry mesh = ball({5, 6, 7});
        for (const Vec3f p : mesh.positions)
            mesh.colors.push_back({std::uint8_t(127 + 120 * (p.x - 5)), 9, 200});
        Made made = solidOf(backend, mesh);
        QCOMPARE(faultsOf(made, kBall, 0.003), "");
        QVERIFY(made.warnings.empty() && made.figures.invented < 0.001);
        const Geometry& shape = made.body.shape;
        for (std::size_t i = 0; i < shape.positions.size(); ++i) {
            const Vec3d p = made.body.worldFromShape * shape.positions[i].as<double>() - Vec3d{5, 6, 7};
            QCOMPARE_LT(std::abs(norm(p) - 1), 0.003);
            QCOMPARE_LT(std::abs(127 + 120 * p.x - shape.colors[i].r), 3);
        }
    }

    void isFlatWhereItStood() {
        FETCH_BACKEND();
        // A cap 1.5 radii high, lying on its side, in a world whose unit is half the model's.
        Geometry mesh = ball({}, -0.5);
        const Mat3d turn = rotationFromAxisAngle(Vec3d{1.1, 0.7, 0.2});
        transform(mesh, {.rotation = turn});
        const Made made = solidOf(backend, mesh, {{.scale = 2}});
        QCOMPARE(faultsOf(made, 8 * kPi * 1.5 * 1.5 * 1.5 / 3), "");
        QCOMPARE_GT(dot(made.body.worldFromShape.rotation.column(2), turn.column(2)), 0.9999);
        QCOMPARE_LT(std::abs(made.figures.base - 0.2), 0.01);
        QCOMPARE_LT(made.figures.invented - made.figures.base, 0.01);
        const Geometry& shape = made.body.shape;
        for (std::size_t i = 0; i < shape.positions.size(); ++i)
            QVERIFY(shape.positions[i].z > 0 || (shape.positions[i].z == 0 && shape.deviations[i] < 0));
    }

    void cutsOffABulgeUnderneathButKeepsABarePatch() {
        FETCH_BACKEND();
        Geometry mesh = ball();
        for (const Vec3f p : mesh.positions) mesh.deviations.push_back(p.z < -0.51f ? -1 : 1);
        const Made cut = solidOf(backend, mesh);
        QCOMPARE(faultsOf(cut, kPi * 1.5 * 1.5 * 1.5 / 3), "");
        QVERIFY(cut.warnings.empty());
        mesh.deviations.clear();
        for (const Vec3f p : mesh.positions) mesh.deviations.push_back(p.x > 0.9f ? -1 : 1);
        const Made whole = solidOf(backend, mesh);
        QCOMPARE(faultsOf(whole, kBall, 0.003), "");
        QCOMPARE_LT(std::abs(whole.figures.invented - 0.05), 0.01);
    }

    void reachesDownToTheGround() {
        FETCH_BACKEND();
        Geometry mesh = ball({0, 0, 1});
        std::erase_if(mesh.faces, [&](Vec3i face) { return mesh.positions[face.x].z < 0.999f; });
        test::addTube(mesh, 120, 20, [](double u, double v) {
            return Vec3d{std::cos(2 * kPi * u), std::sin(2 * kPi * u), std::lerp(0.06, 1.0, v)};
        });
        std::erase_if(mesh.faces, [&](Vec3i face) { return mesh.positions[face.x].z < 0.05f; });
        for (Vec3f& p : mesh.positions) p.z = maxOf(p.z, 0.06f);
        const Made made = solidOf(backend, mesh, {.hasGround = true});
        QCOMPARE(faultsOf(made, kBall / 2 + kPi, 0.005), "");
        QCOMPARE(made.body.worldFromShape.translation.z, 0.0);
    }

    void spansHolesAndMarksThem() {
        FETCH_BACKEND();
        Geometry mesh = ball();
        std::erase_if(mesh.faces, [&](Vec3i face) { return std::abs(mesh.positions[face.x].z) > 0.8f; });
        float rim = 0, sunk = 0;
        for (const Vec3i face : mesh.faces) {
            rim = maxOf(rim, mesh.positions[face.z].z);
            sunk = minOf(sunk, mesh.positions[face.x].z);
        }
        SolidSolver solver(backend, mesh, {}, {.resolution = 48, .flatBase = false, .paintInvented = true});
        solver.runToEnd();
        const Made made{solver.takeBody(), solver.figures()};
        // Each film sags a little towards the other hole.
        QCOMPARE(faultsOf(made, kPi * (rim - sunk - (rim * rim * rim - sunk * sunk * sunk) / 3), 0.03), "");
        QVERIFY(made.figures.base == 0 && std::abs(made.figures.spanned - 0.17) < 0.02);
        const Geometry& shape = made.body.shape;
        for (std::size_t i = 0; i < shape.positions.size(); ++i) {
            const double radius = norm(made.body.worldFromShape * shape.positions[i].as<double>());
            QCOMPARE(shape.colors[i] == kInventedColor, shape.deviations[i] < 0);
            QVERIFY(shape.deviations[i] < 0 || radius > 0.99);
        }
    }

    void unitesWhatCutsItselfAndFillsVoids() {
        FETCH_BACKEND();
        Geometry mesh = ball(), hollow;
        test::addBall(mesh, {1, 0, 0}, 1);
        test::addBall(hollow, {-0.5, 0, 0}, 0.3, -1, 24);
        for (const Vec3i face : hollow.faces)
            mesh.faces.push_back(Vec3i{face.z, face.y, face.x} + Vec3i{1, 1, 1} * int(mesh.positions.size()));
        mesh.positions.insert(mesh.positions.end(), hollow.positions.begin(), hollow.positions.end());
        test::addBall(mesh, {40, 0, 0}, 0.03, -1, 8);
        const Made made = solidOf(backend, mesh, {}, 64);
        QCOMPARE(faultsOf(made, 2 * kBall - 5 * kPi / 12), "");
        QVERIFY(made.warnings.empty());
    }

    void aRenderedObjectHasItsVolume() {
        FETCH_BACKEND();
        synthetic::Scene scene;
        scene.add(synthetic::box({0, 0, 0}, {1.1, 0.9, 0.4}, 20));
        scene.add(synthetic::cone({0.1, 0, 0.4}, 0.35, 0.15, 0.5));
        const double volume = 1.1 * 0.9 * 0.4 + kPi * 0.5 * (0.35 * 0.35 + 0.35 * 0.15 + 0.15 * 0.15) / 3;
        const Made made = solidOf(backend, scanned(backend, scene), {.hasGround = true}, 0);
        qInfo("The volume is off by %.2f %%", 100 * (made.figures.volume / volume - 1));
        QCOMPARE(faultsOf(made, volume), "");
        QVERIFY(made.warnings.empty());
    }

    void refusesWhatIsNoObject() {
        FETCH_BACKEND();
        const auto refusal = [&](const Geometry& mesh) {
            return test::errorCodeOf([&] { solidOf(backend, mesh); });
        };
        const auto addDisc = [](Geometry& mesh, double inner, double outer, double waves) {
            test::addTube(mesh, 60, 20, [=](double u, double v) {
                const double r = std::lerp(outer, inner, v), x = r * std::cos(2 * kPi * u),
                             y = r * std::sin(2 * kPi * u);
                return Vec3d{x, y, waves * std::sin(3 * x) * std::sin(2 * y)};
            });
        };
        Geometry two = ball(), onTable = ball({}, 0), flat, wavy, room = ball();
        test::addBall(two, {3, 0, 0}, 0.9);
        addDisc(onTable, 1, 3, 0.003);
        addDisc(flat, 0, 2, 0);
        addDisc(wavy, 0, 2, 0.3);
        for (Vec3i& face : room.faces) std::swap(face.x, face.y);
        QCOMPARE(refusal(two), "no_single_object");
        QCOMPARE(refusal(onTable), "no_single_object");
        for (const Geometry& sheet : {flat, room, Geometry{}}) QCOMPARE(refusal(sheet), "open_sheet");
        QVERIFY(refusal(wavy) == "open_sheet" || refusal(wavy) == "no_single_object");

        Geometry withPart = ball();
        test::addBall(withPart, {1.6, 0, 0}, 0.3);
        const Made made = solidOf(backend, withPart);
        QCOMPARE(faultsOf(made, kBall), "");
        QCOMPARE(made.warnings.at(0).code, "solid_leaves_out");
    }

    void givesTheSameBytesWhenWatchedOnOneThread() {
        FETCH_BACKEND();
        Geometry mesh = test::pebble(60);
        std::erase_if(mesh.faces, [&](Vec3i face) {
            return mesh.positions[face.x].z < -0.4f || mesh.positions[face.x].x > 0.9f;
        });
        const Geometry plain = solidOf(backend, mesh).body.shape;
        const ThreadLimit one(1);
        SolidSolver solver(backend, mesh, {}, {.resolution = 48});
        QStringList phases;
        while (!solver.finished()) {
            const StepRecord step = solver.step(Watch::Snapshots);
            phases << QString::fromStdString(step.phase);
            QCOMPARE_GT(step.snapshot->find("faces")->count(), 100);
        }
        phases.removeDuplicates();
        QCOMPARE(phases.join(' '), "stand fill_level contour judge");
        const Geometry watched = solver.takeBody().shape;
        QVERIFY(watched.positions == plain.positions && watched.faces == plain.faces &&
                watched.colors == plain.colors);
    }
};
MAQUETTE_TEST(SolidTest)

}  // namespace maquette

#include "solid_test.moc"
