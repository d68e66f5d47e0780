#include "core/mend/repair.h"
#include "core/mend/sight.h"
#include "core/surface/mesh_health.h"
#include "tests/mend/sheet.h"
#include "tests/support/test.h"

namespace maquette {

using mend::Pick;
using Kind = Pick::Kind;

class MendTest : public QObject {
    Q_OBJECT

    static constexpr int kCells = 60, kFaces = 2 * kCells * kCells;

    static Geometry sheets(std::initializer_list<float> heights) {
        Geometry mesh;
        for (const float z : heights) test::addSheet(mesh, kCells, [z](float, float) { return z; });
        return mesh;
    }
    static int countOf(const Geometry& mesh, const std::vector<Pick>& picks) {
        return int(mend::facesAmong(mesh.faces, mend::selectionOf(mesh, picks)).size());
    }
    /// Each corner's place in the page is its x and y.
    static TexturedMesh textured(Geometry shape) {
        TexturedMesh mesh{std::move(shape), {}, {"page"}};
        for (const Vec3i face : mesh.geometry.faces) {
            FaceTexture& texture = mesh.faces.emplace_back();
            for (int k = 0; k < 3; ++k)
                texture.uvs[k] = {mesh.geometry.positions[face[k]].x, mesh.geometry.positions[face[k]].y};
        }
        return mesh;
    }
    static bool remove(TexturedMesh& mesh, const std::vector<Pick>& picks) {
        return mend::removeFaces(mesh, mend::selectionOf(mesh.geometry, picks));
    }

private slots:
    void selectsWhatIsVisibleOrRightThrough() {
        const Geometry mesh = sheets({0, -0.02f});
        for (const bool isParallel : {false, true}) {
            const auto square = test::fromAbove(isParallel, {-0.2, -0.2, 0.2, -0.2, 0.2, 0.2, -0.2, 0.2});
            QCOMPARE(countOf(mesh, {{Kind::VisibleLasso, square}}), kFaces * 16 / 100);
            QCOMPARE(countOf(mesh, {{Kind::Lasso, square}}), 2 * kFaces * 16 / 100);
            const int brushed =
                countOf(mesh, {{Kind::VisibleBrush, test::fromAbove(isParallel, {0.1, -0.2, 0, 0.2, 0})}});
            QVERIFY(std::abs(brushed / (kFaces * (0.08 + kPi * 0.01)) - 1) < 0.03);
        }
    }

    void aSteepSurfaceDoesNotHideItself() {
        Geometry mesh;
        test::addSheet(mesh, 300,
                       [](float x, float y) { return 0.3f * std::sin(20 * x) * std::sin(17 * y); });
        const auto all = test::fromAbove(true, {-1, -1, 1, -1, 1, 1, -1, 1});
        QCOMPARE_GT(countOf(mesh, {{Kind::VisibleLasso, all}}), int(0.999 * double(mesh.faces.size())));
    }

    void selectsByProperties() {
        Geometry mesh = sheets({0});
        test::addSheet(mesh, 4, [](float, float) { return 1.0f; });
        for (std::size_t i = mesh.positions.size() - 25; i < mesh.positions.size(); ++i)
            mesh.positions[i].y *= 0.1f;
        QCOMPARE(countOf(mesh, {{Kind::Piece, {0, 0, 0.9}}}), 32);
        QCOMPARE(countOf(mesh, {{Kind::Small, {11}}}), 32);
        QCOMPARE(countOf(mesh, {{Kind::Small, {9}}}), 0);
        QCOMPARE(countOf(mesh, {{Kind::Color, {0, 0, 0, 127}}}), kFaces / 2 + 16);
        mesh = sheets({0});
        for (const Vec3f p : mesh.positions) mesh.deviations.push_back(p.y);
        QCOMPARE(countOf(mesh, {{Kind::Uncertain, {0.75}}}), kFaces / 4);
    }

    void addsSubtractsInvertsAndGrows() {
        const Geometry mesh = sheets({0});
        const Pick half{Kind::Box, {0, 0, -1, 0.5, 1, 1}};
        QCOMPARE(countOf(mesh, {half, {Kind::Box, {0, 0, -1, 1, 0.5, 1}}}), kFaces * 3 / 4);
        QCOMPARE(countOf(mesh, {half, {Kind::Box, {0, 0, -1, 1, 0.5, 1}, true}, {Kind::Invert}}),
                 kFaces * 3 / 4);
        QCOMPARE(countOf(mesh, {half, {Kind::Grow}}), kFaces / 2 + 2 * kCells);
        QCOMPARE(countOf(mesh, {half, {Kind::Grow, {}, true}}), kFaces / 2 - 2 * kCells);
    }

    void deletingKeepsTheTextureAndLeavesNoCrumbs() {
        TexturedMesh mesh = textured(sheets({0}));
        QVERIFY(!remove(mesh, {{Kind::Ball, {5, 5, 5, 1}}}));
        QVERIFY(remove(mesh, {{Kind::Ball, {0.5, 0.5, 0, 0.2}}, {Kind::Ball, {0.5, 0.5, 0, 0.02}, true}}));
        const MeshHealth health = meshHealth(mesh.geometry);
        QVERIFY(health.sound() && health.pieces == 1 && health.unusedVertices == 0);
        QVERIFY(std::abs(health.area - (1 - kPi * 0.04)) < 0.003);
        for (std::size_t i = 0; i < mesh.faces.size(); ++i)
            QCOMPARE(mesh.faces[i].uvs[1].x, mesh.geometry.positions[mesh.geometry.faces[i].y].x);
    }

    void fillsACrookedHoleFlatAndLeavesTheOuterRim() {
        TexturedMesh mesh = textured(sheets({0}));
        mesh.geometry.deviations.assign(mesh.geometry.positions.size(), 0.01f);
        remove(mesh, {{Kind::Ball, {0.5, 0.5, 0, 0.3}}, {Kind::Box, {0.45, 0.4, -1, 0.55, 1, 1}, true}});
        const std::size_t kept = mesh.faces.size();
        Image<Rgba8> page;
        QVERIFY(!mend::fillHoles(mesh, mend::selectionOf(mesh.geometry, {{Kind::Ball, {0.2, 0.5, 0, 0.1}}}),
                                 page));
        QVERIFY(mend::fillHoles(mesh, mend::selectionOf(mesh.geometry, {{Kind::Ball, {0.5, 0.5, 0, 0.52}}}),
                                page));
        const MeshHealth health = meshHealth(mesh.geometry);
        QVERIFY(health.sound() && health.borderEdges == 4 * kCells);
        QVERIFY(std::abs(health.area - 1) < 1e-3);
        QVERIFY(mesh.geometry.deviations.back() < 0 && mesh.faces.size() == mesh.geometry.faces.size());
        for (std::size_t i = kept; i < mesh.faces.size(); ++i) {
            const Vec2f at = mesh.faces[i].uvs[0] * float(page.width);
            const float x = mesh.geometry.positions[mesh.geometry.faces[i].x].x;
            QVERIFY(mesh.faces[i].page == 1 && std::abs(float(page(int(at.x), int(at.y)).r) - 255 * x) < 3);
        }
    }

    void aFilledHoleTakesTheGrainAroundIt() {
        constexpr int kSide = 256, kGrain = 40;
        TexturedMesh mesh = textured(sheets({0}));
        // Red rises along x, as in the vertices; green has stripes that they are too coarse for.
        Image<Rgba8> source(kSide, kSide), page;
        for (int y = 0; y < kSide; ++y)
            for (int x = 0; x < kSide; ++x)
                source(x, y) = {std::uint8_t(x), std::uint8_t(y / 4 % 2 * kGrain), 0, 255};
        remove(mesh, {{Kind::Ball, {0.5, 0.5, 0, 0.1}}});
        const std::size_t kept = mesh.faces.size();
        QVERIFY(mend::fillHoles(mesh, mend::selectionOf(mesh.geometry, {{Kind::Ball, {0.5, 0.5, 0, 0.2}}}),
                                page, [&](const std::string&) { return source; }));
        double striped = 0;
        for (std::size_t i = kept; i < mesh.faces.size(); ++i) {
            const Vec2f at = mesh.faces[i].uvs[0] * float(page.width);
            const Rgba8 texel = page(int(at.x), int(at.y));
            QCOMPARE_LT(std::abs(float(texel.r) - 255 * mesh.geometry.positions[mesh.geometry.faces[i].x].x),
                        4.0f);
            striped += texel.g > kGrain / 2 ? 1.0 / double(mesh.faces.size() - kept) : 0;
        }
        QVERIFY(striped > 0.25 && striped < 0.75);
    }

    void closesADomeWithoutABalloonOrPinholes() {
        TexturedMesh mesh;
        test::addSheet(mesh.geometry, kCells,
                       [](float x, float y) { return 16 * x * (1 - x) * y * (1 - y); });
        mend::Flags pinholes(kFaces);
        for (int face = 500; face < kFaces - 500; face += 121)
            pinholes[face] = face % (2 * kCells) / 20 % 5 != 0 ? 1 : 0;
        mend::removeFaces(mesh, pinholes);
        Image<Rgba8> page;
        QVERIFY(mend::fillHoles(mesh, mend::Flags(mesh.geometry.faces.size(), 1), page));
        const MeshHealth health = meshHealth(mesh.geometry);
        QVERIFY(health.sound() && health.borderEdges == 0 && health.pieces == 1 && page.pixels.empty());
        QVERIFY(std::abs(health.volume / (16.0 / 36) - 1) < 0.005);
    }

    void smoothsOnlyTheSelection() {
        Geometry mesh;
        test::addSheet(mesh, kCells,
                       [](float x, float y) { return 0.002f * std::sin(150 * x) * std::sin(130 * y); });
        const std::vector<Vec3f> before = mesh.positions;
        QVERIFY(mend::smooth(mesh, mend::selectionOf(mesh, {{Kind::Box, {0, 0, -1, 0.5, 1, 1}}})));
        for (std::size_t i = 0; i < before.size(); ++i) {
            if (before[i].x >= 0.5f) QVERIFY(mesh.positions[i] == before[i]);
            if (norm(before[i] - Vec3f{0.25f, 0.5f, 0}) < 0.15f)
                QVERIFY(std::abs(mesh.positions[i].z) < 0.0002f);
        }
    }

    void flattensABumpOntoThePlaneAroundIt() {
        Geometry mesh;
        test::addSheet(mesh, kCells, [](float x, float y) {
            return 0.5f * x + (std::hypot(x - 0.3f, y - 0.5f) < 0.1f ? 0.1f : 0);
        });
        QVERIFY(mend::flatten(mesh, mend::Flags(kFaces, 1)));
        for (const Vec3f p : mesh.positions) QVERIFY(std::abs(p.z - 0.5f * p.x) < 1e-4f);
    }

    void knowsWhatAPhotoSees() {
        const Geometry mesh = sheets({0, -0.5f});
        const Lensd lens{.fx = 400, .fy = 400, .cx = 200, .cy = 150, .width = 400, .height = 300};
        const Rigid3d above{{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}, {-0.5, 0.5, 2}};
        std::vector<float> counts(mesh.positions.size());
        mend::countSightings(counts, mesh, lens, above);
        for (std::size_t i = 0; i < counts.size(); ++i)
            QCOMPARE(counts[i], i < counts.size() / 2 ? 1.0f : 0.0f);
        const Image<std::uint8_t> mask = mend::silhouetteOf(mesh.positions, mesh.faces, lens, above);
        QCOMPARE(int(std::ranges::count(mask.pixels, 255)), 210 * 210);
    }
};

MAQUETTE_TEST(MendTest)

}  // namespace maquette

#include "mend_test.moc"
