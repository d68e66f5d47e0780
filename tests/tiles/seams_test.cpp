#include "core/refine/refine_tiles.h"
#include "core/surface/mesh_health.h"
#include "core/surface/surface_tiles.h"
#include "core/texture/options.h"
#include "tests/refine/scenes.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"
#include "tests/surface/captures.h"

namespace maquette {
namespace {

/// A unit ball whose cells grow sevenfold from one side to the other, with a hole across the equator.
test::HostCloud unevenBall() {
    test::HostCloud cloud;
    Random random(1);
    for (int i = 0; i < 200'000; ++i) {
        const Vec3f point = normalized(Vec3f{random.normal(), random.normal(), random.normal()});
        const float footprint = 0.008f * std::pow(2.7f, 1 + point.x);
        if (point.x > -0.98f && random.uniform() < square(0.008f / footprint))
            cloud.add(point, point, footprint);
    }
    return cloud;
}

struct TiledMesh {
    Geometry mesh;
    int tileCount = 0;
    std::size_t mostViews = 0;
};

TiledMesh meshInTiles(Backend& backend, const DeviceCloud& cloud, const std::vector<DepthView>& views,
                      const SurfaceOptions& options) {
    SurfaceTiles surface(backend, cloud, options);
    TiledMesh result{.tileCount = surface.tiles().count()};
    std::vector<Viewpoint> viewpoints;
    viewpoints.reserve(views.size());
    for (const DepthView& view : views) viewpoints.push_back({view.camera, view.cameraFromWorld});
    const auto viewsOf = [&](int tile) {
        std::vector<DepthView> own = picked(views, surface.tiles().viewpointsOf(tile, viewpoints));
        result.mostViews = maxOf(result.mostViews, own.size());
        return own;
    };
    std::vector<std::shared_ptr<const TileFreeSpace>> spaces(result.tileCount);
    for (int tile = 0; tile < result.tileCount; ++tile)
        spaces[tile] = std::make_shared<const TileFreeSpace>(surface.freeSpaceOf(tile, viewsOf(tile)));
    surface.clear([&](int tile) { return spaces[tile]; });
    SurfaceSolver whole = surface.join(
        [&](int tile) {
            SurfaceSolver solver = surface.solverOf(tile, viewsOf(tile), options);
            solver.runToEnd();
            return std::make_shared<const TileContour>(solver.takeTile());
        },
        options);
    whole.runToEnd();
    result.mesh = download(whole.takeMesh());
    return result;
}

Geometry refinedInTiles(const RefineTiles& tiles, Backend& backend, const std::vector<test::Shot>& shots) {
    const auto refineTile = [&](int tile) {
        RefineTiles::Patch patch = tiles.patchOf(tile);
        std::vector<RefinePhoto> photos;
        for (int i = 0; i < int(shots.size()); ++i) {
            const Viewpoint viewpoint{shots[i].camera.pinhole(), shots[i].camera.cameraFromWorld.as<float>()};
            if (auto photo = tiles.photoOf(patch, {backend, shots[i].color}, viewpoint, i))
                photos.push_back(std::move(*photo));
        }
        RefineSolver solver(std::move(patch.mesh), std::move(photos), {});
        solver.runToEnd();
        return std::make_shared<const RefinedTile>(tiles.resultOf(tile, solver));
    };
    RefineSolver whole = tiles.join(refineTile, {});
    whole.runToEnd();
    return download(whole.takeMesh());
}

/// From the plane z = 0.
double meanHeight(const Geometry& mesh, const std::function<bool(Vec3f)>& counts) {
    double sum = 0, count = 0;
    for (const Vec3f position : mesh.positions) {
        if (!counts(position)) continue;
        sum += std::abs(position.z);
        ++count;
    }
    return sum / count;
}

}  // namespace

class SeamsTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void tilesGiveTheSurfaceOfOneWholeSolve() {
        FETCH_BACKEND();
        const DeviceCloud cloud = unevenBall().upload(backend);
        const Geometry whole = download(test::meshFromCloud(backend, cloud, {}));
        const TiledMesh tiled = meshInTiles(backend, cloud, {}, {.tileAboveCells = 8000});
        QCOMPARE_GE(tiled.tileCount, 7);
        const MeshHealth health = meshHealth(tiled.mesh);
        QVERIFY(health.sound());
        QCOMPARE(health.borderEdges + health.unusedVertices, 0);
        QCOMPARE(tiled.mesh.faces.size(), whole.faces.size());
        // The vertices come in another order.
        for (int axis = 0; axis < 3; ++axis) {
            const auto sorted = [axis](std::vector<Vec3f> positions) {
                std::ranges::sort(positions, {}, [axis](Vec3f p) { return p[axis]; });
                return positions;
            };
            const std::vector<Vec3f> a = sorted(whole.positions), b = sorted(tiled.mesh.positions);
            for (std::size_t i = 0; i < a.size(); ++i) QCOMPARE_LT(std::abs(a[i][axis] - b[i][axis]), 1e-5f);
        }
    }

    void aTileAsksOnlyTheDepthMapsThatSeeIt() {
        FETCH_BACKEND();
        constexpr int kCameras = 24;
        synthetic::Scene lane;
        lane.add(synthetic::box({0, 0, -1}, {20, 20, 1}));
        std::vector<synthetic::Camera> cameras;
        for (int i = 0; i < kCameras; ++i)
            cameras.push_back(
                {synthetic::centredLens(64, 48, 64), synthetic::lookAt({0.2 * i, -0.1, 1}, {0.2 * i, 0, 0})});
        const test::Capture capture =
            test::capture(backend, lane, cameras, {.noiseFootprints = 0.3f, .outlierShare = 0.02f});
        const DeviceCloud cloud = capture.cloud.upload(backend);
        const Geometry whole = download(test::meshFromCloud(backend, cloud, capture.views()));
        const TiledMesh tiled = meshInTiles(backend, cloud, capture.views(), {.tileAboveCells = 5000});
        QCOMPARE_GE(tiled.tileCount, 5);
        QCOMPARE_LE(int(tiled.mostViews), kCameras / 2);
        const MeshHealth health = meshHealth(tiled.mesh), expected = meshHealth(whole);
        QVERIFY(health.sound());
        QCOMPARE(health.pieces, expected.pieces);
        QCOMPARE_LT(health.borderEdges, 1.02 * expected.borderEdges);
        QCOMPARE_LT(std::abs(health.area / expected.area - 1), 0.005);
        const auto everywhere = [](Vec3f) { return true; };
        QCOMPARE_LT(meanHeight(tiled.mesh, everywhere), 1.05 * meanHeight(whole, everywhere));
    }

    void refinedTilesMeetWithoutCrackOrRidge() {
        FETCH_BACKEND();
        constexpr float kHalf = 0.25f;
        const std::vector<test::Shot> shots = test::shoot(test::ground(), test::camerasAbove(6));
        // Edges of two pixels, as a measured surface has, and of fifteen, as a supplied one may.
        for (const int cells : {75, 10}) {
            Geometry start = test::sheet(kHalf, cells);
            for (Vec3f& p : start.positions)
                p.z = 2 * test::kPixel * std::cos(float(kPi) / 2 * p.x / kHalf) *
                      std::cos(float(kPi) / 2 * p.y / kHalf);
            const DeviceMesh mesh = test::upload(backend, start);
            const Geometry whole = download(test::refineMesh(backend, mesh, test::photosOf(backend, shots)));
            const Geometry tiled = refinedInTiles(RefineTiles(backend, mesh, 4), backend, shots);
            const MeshHealth health = meshHealth(tiled);
            QVERIFY(health.sound() && test::allFaceUp(tiled));
            QCOMPARE(health.pieces, 1);
            // Euler's formula for a disc.
            QCOMPARE(2 * int(tiled.positions.size()) - int(tiled.faces.size()) - health.borderEdges, 2);
            const auto everywhere = [](Vec3f) { return true; };
            const auto nearSeam = [](Vec3f p) { return minOf(std::abs(p.x), std::abs(p.y)) < 0.1f * kHalf; };
            QCOMPARE_LT(meanHeight(whole, everywhere), 0.15 * meanHeight(start, everywhere));
            QCOMPARE_LT(meanHeight(tiled, everywhere), 1.2 * meanHeight(whole, everywhere));
            QCOMPARE_LT(meanHeight(tiled, nearSeam), 1.3 * meanHeight(whole, nearSeam));
        }
    }

    void aPhotoIsCutToATileAndMaskedByTheOthers() {
        FETCH_BACKEND();
        Geometry mesh = test::sheet(0.1f, 4);
        const Geometry lid = test::sheet(0.02f, 4);
        const int first = int(mesh.positions.size());
        for (const Vec3f p : lid.positions) mesh.positions.push_back(p + Vec3f{0, 0, 0.5f});
        for (const Vec3i face : lid.faces) mesh.faces.push_back(face + Vec3i{first, first, first});
        mesh.faces.erase(mesh.faces.begin());  // The cut is at the middle face, which is now the lid's.
        const RefineTiles tiles(backend, test::upload(backend, mesh), 2);
        const Viewpoint above{{300, 300, 100, 100, 200, 200},
                              synthetic::lookAt({0, -0.001, 1}, {}).as<float>()};
        const auto photo =
            tiles.photoOf(tiles.patchOf(0), {backend, Image<Rgba8>(200, 200, {90, 90, 90})}, above, 0);
        QVERIFY(photo);
        QCOMPARE_LT(photo->camera.width, 100);
        const Image<std::uint16_t> luma = photo->luma.get()->download();
        const auto lumaAt = [&](Vec3f point) {
            const Vec2i at = photo->camera.project(photo->cameraFromWorld * point).as<int>();
            return int(luma(at.x, at.y));
        };
        QCOMPARE(lumaAt({}), 0);
        QCOMPARE_GT(lumaAt({0.07f, 0.07f, 0}), 0);
    }

    void aCameraDrawsOnlyTheRunsInItsFrame() {
        FETCH_BACKEND();
        Geometry street;
        const Geometry block = test::sheet(0.5f, 32);
        for (int i = 0; i < 40; ++i) {
            const int first = int(street.positions.size());
            for (const Vec3f p : block.positions)
                street.positions.push_back(p + Vec3f{float(i), 0, p.x * p.y});
            for (const Vec3i face : block.faces) street.faces.push_back(face + Vec3i{first, first, first});
        }
        const DeviceMesh all = test::upload(backend, street);
        const Viewpoint view{{60, 60, 40, 30, 80, 60},
                             synthetic::lookAt({20, -1, 2}, {20, 0, 0}).as<float>()};
        const FaceRuns::Drawing drawing = FaceRuns(backend, all.positions, all.faces).draw(view);
        QCOMPARE_LT(drawing.faceCount, all.faces.count() / 4);
        const MeshImage expected =
            rasterise(backend, all.positions, all.faces, view.camera, view.cameraFromWorld);
        QVERIFY(drawing.image.depth.depth.download().pixels == expected.depth.depth.download().pixels);
    }

    void budgetsGrowWithALargeSceneUnlessTheyAreGiven() {
        QCOMPARE(SimplifyOptions{}.budgetFor(4'000'000), 1'000'000);
        QCOMPARE(SimplifyOptions{}.budgetFor(20'000'000), 4'000'000);
        QCOMPARE(SimplifyOptions{.maxFaces = 1'000'000}.budgetFor(20'000'000), 1'000'000);
        QCOMPARE(TextureOptions{}.pageBudgetFor(1000), 16);
        QCOMPARE(TextureOptions{}.pageBudgetFor(4'000'000), 64);
        QCOMPARE(TextureOptions{.maxPages = 16}.pageBudgetFor(4'000'000), 16);
    }
};
MAQUETTE_TEST(SeamsTest)

}  // namespace maquette

#include "seams_test.moc"
