#include "core/asset/asset.h"

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/io/model_file.h"
#include "core/surface/mesh_health.h"
#include "tests/asset/shapes.h"
#include "tests/support/lit_glb.h"
#include "tests/support/readers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::LitGlb;

constexpr float kBumpHeight = 0.006f, kBumpRate = 45;

/// Zero on a torus with bumps that are smaller than the faces of an asset.
float bumpyField(Vec3f p) {
    return norm(p - normalized(Vec3f{p.x, p.y, 0})) - 0.4f -
           kBumpHeight * (std::sin(kBumpRate * p.x) + std::sin(kBumpRate * p.y) + std::sin(kBumpRate * p.z));
}

Vec3f bumpyNormal(Vec3f p) {
    return normalized(normalized(p - normalized(Vec3f{p.x, p.y, 0})) -
                      Vec3f{std::cos(kBumpRate * p.x), std::cos(kBumpRate * p.y), std::cos(kBumpRate * p.z)} *
                          (kBumpHeight * kBumpRate));
}

Vec3f onBumps(Vec3f p, Vec3f direction) {
    for (int round = 0; round < 8; ++round) p -= direction * bumpyField(p);
    return p;
}

TexturedMesh bumpyTorus(int cells) {
    Geometry mesh = test::torus(cells);
    for (Vec3f& p : mesh.positions) {
        p = onBumps(p, normalized(p - normalized(Vec3f{p.x, p.y, 0})));
        mesh.colors.push_back(toBytes(test::paintAt(p)));
    }
    test::addNormals(mesh);
    return {mesh};
}

BakedAsset bake(Backend& backend, const BakeSource& source, const AssetGoal& goal,
                Watch watch = Watch::None) {
    AssetSolver solver(backend, source.model.geometry, source, goal);
    while (!solver.finished())
        require(bool(solver.step(watch).snapshot) == (watch == Watch::Snapshots), "a picture");
    return solver.takeResult();
}

/// The share of the light that reaches a floor at some distance from an endless wall, if the wall stops a ray
/// the less often the farther away it is, and never beyond `range`.
float openNearWall(float away, float range) {
    constexpr int kSteps = 1000;
    float blocked = 0;
    for (int step = 0; step < kSteps; ++step) {
        const float towards = (float(step) + 0.5f) / kSteps;
        blocked += 2 * std::sqrt(1 - square(towards)) / float(kPi) * maxOf(0.0f, 1 - away / towards / range) /
                   kSteps;
    }
    return 1 - blocked;
}

/// The most faces that cover the middle of one texel.
int mostLayers(const BakedAsset& baked) {
    Image<int> layers(baked.maps.color.width, baked.maps.color.height);
    for (const FaceTexture& face : baked.mesh.faces) {
        const auto corner = [&](int k) { return face.uvs[k % 3].as<double>() * layers.width; };
        const Vec2i low = lowest(corner(0), lowest(corner(1), corner(2))).as<int>();
        const Vec2i high = highest(corner(0), highest(corner(1), corner(2))).as<int>();
        if (!layers.view().contains(low.x, low.y) || !layers.view().contains(high.x, high.y)) return -1;
        for (int y = low.y; y <= high.y; ++y)
            for (int x = low.x; x <= high.x; ++x) {
                bool isInside = true;
                for (int k = 0; k < 3; ++k) {
                    const Vec2d edge = corner(k + 1) - corner(k),
                                offset = Vec2d{x + 0.5, y + 0.5} - corner(k);
                    isInside = isInside && edge.x * offset.y < edge.y * offset.x;
                }
                layers(x, y) += int(isInside);
            }
    }
    return std::ranges::max(layers.pixels);
}

}  // namespace

class AssetTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const std::vector<Image<Rgba8>> noPages_{};

    LitGlb written(const BakedAsset& baked) {
        LitMesh mesh{baked.mesh, baked.tangents, encodePng(baked.maps.normals.view()),
                     encodePng(baked.maps.occlusion.view()), baked.error.largest};
        mesh.textured.pages = {encodeJpeg(baked.maps.color.view())};
        writeLitModel(scratch_ / "asset.glb", mesh);
        return LitGlb(scratch_ / "asset.glb");
    }
    QString complaints() {
        return test::hasNodeReaders() ? test::gltfComplaints({scratch_ / "asset.glb"}) : "";
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void theFileShowsTheFullModel() {
        FETCH_BACKEND();
        const BakedAsset baked = bake(backend, {bumpyTorus(320), noPages_}, {.faces = 5000, .mapSize = 512});
        const LitGlb glb = written(baked);
        QVERIFY(glb.faceCount() <= 5000 && glb.faceCount() > 4900);
        QVERIFY(meshHealth(baked.mesh.geometry).sound());
        QCOMPARE_LT(baked.error.largest, 6 * kBumpHeight);
        QCOMPARE_LE(baked.charts, 24);
        QCOMPARE_GT(baked.mapUse, 0.4);
        QCOMPARE(mostLayers(baked), 1);
        float mapped = 0, plain = 0, color = 0, worstColor = 0;
        constexpr int kSamples = 20'000;
        for (const LitGlb::Sample& sample : glb.samples(kSamples)) {
            const Vec3f point = onBumps(sample.point, sample.plainNormal);
            mapped += test::degreesBetween(sample.normal, bumpyNormal(point)) / kSamples;
            plain += test::degreesBetween(sample.plainNormal, bumpyNormal(point)) / kSamples;
            color += norm(sample.color - test::paintAt(point)) / kSamples;
            worstColor = maxOf(worstColor, norm(sample.color - test::paintAt(point)));
        }
        qInfo() << "degrees" << mapped << "without the map" << plain << "charts" << baked.charts;
        QCOMPARE_LT(mapped, 5.0f);
        QCOMPARE_GT(plain, 10.0f);
        QCOMPARE_LT(color, 2.0f);
        QCOMPARE_LT(worstColor, 25.0f);  // Not even at a seam.
        QCOMPARE(complaints(), "");
    }

    void takesColorsFromPagesAndNormalsFromTheDetail() {
        FETCH_BACKEND();
        TexturedMesh model;
        Geometry detail;
        test::addSheet(model.geometry, 20, [](float x, float y) { return Vec3f{x, y, 0}; });
        // On the right it is too far from the model to be the same surface.
        test::addSheet(detail, 200, [](float x, float y) {
            return Vec3f{x, y, 0.01f * std::sin(30 * y) + (x > 0 ? 0.2f : 0)};
        });
        test::addNormals(model.geometry);
        test::addNormals(detail);
        const std::vector pages{test::paintFromAbove(model, 128)};
        const BakedAsset baked = bake(backend, {model, pages, &detail}, {.faces = 100, .mapSize = 256});
        QCOMPARE(baked.charts, 1);
        for (const LitGlb::Sample& sample : written(baked).samples(2000)) {
            const Vec3f p = sample.point;
            QCOMPARE_LT(norm(sample.color - test::paintAt(p)), 6.0f);
            QCOMPARE_GT(sample.openness, 0.99f);
            if (std::abs(p.x) < 0.05f || maxOf(std::abs(p.x), std::abs(p.y)) > 0.97f) continue;
            QCOMPARE_LT(test::degreesBetween(sample.normal, {0, p.x < 0 ? -0.3f * std::cos(30 * p.y) : 0, 1}),
                        2.0f);
        }
    }

    void aWallShadesTheFloorAtItsFoot() {
        FETCH_BACKEND();
        TexturedMesh corner;
        test::addSheet(corner.geometry, 40, [](float x, float y) {
            return Vec3f{maxOf(2 * x, 0.0f), y, maxOf(-2 * x, 0.0f)};
        });
        test::addNormals(corner.geometry);
        const LitGlb glb = written(bake(backend, {corner, noPages_}, {.faces = 200, .mapSize = 512}));
        int atFoot = 0;
        for (const LitGlb::Sample& sample : glb.samples(20'000)) {
            const float away = maxOf(sample.point.x, sample.point.z);
            if (away > 0.9f) QCOMPARE_GT(sample.openness, 0.99f);
            if (away < 0.1f || away > 0.12f || std::abs(sample.point.y) > 0.3f) continue;
            ++atFoot;
            QCOMPARE_LT(std::abs(sample.openness - openNearWall(away, 0.25f * std::sqrt(12.0f))), 0.05f);
        }
        QCOMPARE_GT(atFoot, 20);
    }

    void scrapsAndPinholesTakeNoFaces() {
        FETCH_BACKEND();
        TexturedMesh model{test::torus(120)};
        int index = 0;
        std::erase_if(model.geometry.faces, [&](Vec3i) { return ++index % 66 == 0; });
        for (int i = 0; i < 400; ++i)
            test::addSheet(model.geometry, 2, [&](float x, float y) {
                return Vec3f{x / 200, y / 200, float(i) / 400};
            });
        // As thin as the scraps, but long.
        test::addSheet(model.geometry, 10, [](float x, float y) { return Vec3f{x, y / 200, -1}; });
        test::addNormals(model.geometry);
        const BakedAsset baked = bake(backend, {model, noPages_}, {.faces = 500});
        const MeshHealth health = meshHealth(baked.mesh.geometry);
        QCOMPARE_LE(baked.mesh.geometry.faces.size(), 500U);
        QVERIFY(health.sound());
        QCOMPARE(health.pieces, 2);
        QCOMPARE_LT(baked.error.largest, 0.06f);
        QCOMPARE_LT(std::abs(baked.droppedShare / (400e-4 / meshHealth(model.geometry).area) - 1), 0.01);
    }

    void aBoundOutranksTheBudgetAndSparesSmallPieces() {
        FETCH_BACKEND();
        TexturedMesh model{test::torus(80)};
        test::addSheet(model.geometry, 2, [](float x, float y) { return Vec3f{x / 20, y / 20, 0}; });
        const BakedAsset baked = bake(backend, {model, noPages_}, {.faces = 100, .maxError = 0.002f});
        QCOMPARE_LE(baked.error.shareOf(baked.error.largest), 0.002);
        QCOMPARE_LT(baked.mesh.geometry.faces.size(), 3000U);
        QCOMPARE(meshHealth(baked.mesh.geometry).pieces, 2);
    }

    void aMeshWithFaultsGivesAValidFile() {
        FETCH_BACKEND();
        TexturedMesh model{test::torus(6)};
        Geometry& mesh = model.geometry;
        mesh.positions.insert(mesh.positions.end(), {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 2}, {5, 5, 5}});
        // A point, a line, a fin, a face that is there twice, and one with its own back.
        mesh.faces.insert(
            mesh.faces.end(),
            {{36, 37, 38}, {36, 39, 37}, {0, 1, 39}, mesh.faces[9], {14, 20, 38}, {20, 14, 38}});
        test::addNormals(mesh);
        const BakedAsset baked = bake(backend, {model, noPages_}, {.faces = 100, .mapSize = 256});
        QCOMPARE(written(baked).faceCount(), int(mesh.faces.size()));
        QCOMPARE(mostLayers(baked), 1);
        for (const Vec3f tangent : baked.tangents) QCOMPARE_LT(std::abs(norm(tangent) - 1), 1e-4f);
        QCOMPARE(complaints(), "");
    }

    void aMapGrowsUntilItsChartsFit() {
        FETCH_BACKEND();
        TexturedMesh model;
        for (int i = 0; i < 600; ++i)
            test::addSheet(model.geometry, 1, [&](float x, float y) { return Vec3f{x, y, float(i)}; });
        test::addNormals(model.geometry);
        const BakedAsset baked =
            bake(backend, {model, noPages_}, {.faces = 1200, .mapSize = 256, .isLit = false});
        QCOMPARE(baked.maps.color.width, 512);
        QCOMPARE(mostLayers(baked), 1);
    }

    void givesTheSameBytesWatchedAndOnOneThread() {
        FETCH_BACKEND();
        const TexturedMesh model = bumpyTorus(60);
        const BakedAsset first = bake(backend, {model, noPages_}, {.faces = 600, .mapSize = 256});
        const ThreadLimit limit(1);
        const BakedAsset second =
            bake(backend, {model, noPages_}, {.faces = 600, .mapSize = 256}, Watch::Snapshots);
        QVERIFY(first.mesh.geometry.positions == second.mesh.geometry.positions &&
                first.tangents == second.tangents);
        QVERIFY(first.maps.color.pixels == second.maps.color.pixels);
        QVERIFY(first.maps.normals.pixels == second.maps.normals.pixels);
        QVERIFY(first.maps.occlusion.pixels == second.maps.occlusion.pixels);
    }
};
MAQUETTE_TEST(AssetTest)

}  // namespace maquette

#include "asset_test.moc"
