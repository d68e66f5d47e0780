#include "core/stereo/filter.h"

#include "core/base/snapshot.h"
#include "core/stereo/fusion.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Pinhole kCamera{100, 100, 40, 30, 80, 60};

/// A camera at (`x`, 0, 0) that looks along z. At a depth of 2, each 0.1 of `x` shifts the view by 5 pixels.
std::shared_ptr<const StereoMap> mapOf(Backend& backend, float x, const Image<float>& depth) {
    auto map = std::make_shared<StereoMap>(backend, kCamera, Rigid3f{.translation = {-x, 0, 0}});
    Image<PixelDetail> details(kCamera.width, kCamera.height);
    for (std::size_t i = 0; i < details.pixels.size(); ++i)
        if (depth.pixels[i] > 0) details.pixels[i].setSpreadPx(0.1f);
    map->depth = {backend, depth};
    map->details = {backend, details};
    return map;
}

Image<float> wall(float depth) {
    return {kCamera.width, kCamera.height, depth};
}

void paint(Image<float>& image, Vec2i corner, Vec2i size, float depth) {
    for (int y = corner.y; y < corner.y + size.y; ++y)
        for (int x = corner.x; x < corner.x + size.x; ++x) image(x, y) = depth;
}

/// Filters `depth` against two maps of a wall at 2, taken to its left and right.
Image<float> filtered(Backend& backend, const Image<float>& depth, const DepthOptions& options = {}) {
    const ViewPlan plan;
    DepthFilter filter(
        backend, plan,
        {mapOf(backend, 0, depth), {mapOf(backend, -0.2f, wall(2)), mapOf(backend, 0.2f, wall(2))}}, options);
    filter.runToEnd();
    return filter.takeResult().depth.download();
}

}  // namespace

class FilterTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void keepsWhatEnoughOthersConfirm() {
        FETCH_BACKEND();
        Image<float> depth = wall(2);
        paint(depth, {30, 20}, {15, 15}, 1.7f);
        const Image<float> strict = filtered(backend, depth, {.minViews = 3}),
                           lenient = filtered(backend, depth, {.minViews = 2});
        QCOMPARE(strict(20, 10), 2.0f);
        QCOMPARE(strict(35, 25), 0.0f);
        QCOMPARE(strict(5, 10), 0.0f);  // Only one other camera sees this far left.
        QCOMPARE(lenient(5, 10), 2.0f);
        QCOMPARE(lenient(35, 25), 0.0f);
    }

    void asksForMoreWhereManyLook() {
        FETCH_BACKEND();
        const auto keptWith = [&](int agreeing) {
            OverlappingMaps maps{mapOf(backend, 0, wall(2))};
            for (int i = 0; i < kMaxOverlaps; ++i)
                maps.others.push_back(mapOf(backend, 0.2f, wall(i < agreeing ? 2 : 0)));
            const ViewPlan plan;
            DepthFilter filter(backend, plan, maps, {});
            filter.runToEnd();
            return filter.takeResult().depth.download()(40, 30) > 0;
        };
        QVERIFY(!keptWith(3));
        QVERIFY(keptWith(4));
    }

    void dropsSpecklesButNotLongThinPatches() {
        FETCH_BACKEND();
        Image<float> depth = wall(0), expected = wall(0);
        for (Image<float>* image : {&depth, &expected}) {  // A U whose arms are each too small alone.
            paint(*image, {20, 10}, {1, 6}, 2);
            paint(*image, {22, 10}, {1, 6}, 2);
            (*image)(21, 15) = 2;
        }
        paint(depth, {50, 30}, {3, 3}, 2);
        QVERIFY(filtered(backend, depth).pixels == expected.pixels);
    }

    void fusesToTheMeanOfTheMaps() {
        FETCH_BACKEND();
        const auto inputOf = [&](int photo) {
            const Image<Rgba8> colors(kCamera.width, kCamera.height,
                                      {std::uint8_t(100 + 40 * photo), 20, 30});
            return FusionInput{mapOf(backend, 0.2f * float(photo), wall(photo == 0 ? 1.995f : 2.005f)),
                               std::make_shared<DeviceImage<Rgba8>>(backend, colors)};
        };
        FusionSolver solver(backend, {{.sources = {1}, .overlaps = {1}}, {.sources = {0}, .overlaps = {0}}},
                            inputOf);
        QCOMPARE(solver.step(Watch::Snapshots).snapshot->find("positions")->count(), 80 * 60);
        QCOMPARE(solver.step(Watch::Snapshots).snapshot->find("colors")->count(), 90 * 60);
        QVERIFY(solver.finished());
        const DeviceCloud cloud = solver.cloud();
        const int shared = 30 * 80 + 40;
        QCOMPARE_LT(std::abs(cloud.positions.downloadOne(shared).z - 2), 1e-4f);
        QCOMPARE(cloud.normals.downloadOne(shared).z, -1.0f);
        QVERIFY((cloud.colors.downloadOne(shared) == Rgba8{120, 20, 30}));
        QCOMPARE(cloud.weights.downloadOne(shared), 2.0f);
        QCOMPARE(cloud.weights.downloadOne(0), 1.0f);
    }
};
MAQUETTE_TEST(FilterTest)

}  // namespace maquette

#include "filter_test.moc"
