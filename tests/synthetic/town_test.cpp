#include "core/synthetic/town.h"

#include "core/features/feature_solver.h"
#include "core/matching/match_solver.h"
#include "core/sfm/epipolar.h"
#include "tests/support/solved.h"
#include "tests/support/test.h"

namespace maquette {

class TownTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void farPhotosOfTwoLinesMatchAsTheirCamerasSay() {
        FETCH_BACKEND();
        const auto all = synthetic::townCameras({.count = 10'000, .width = 320, .height = 240});
        const synthetic::Camera &first = all[9898], &second = all[9900];
        const auto featuresOf = [&](const synthetic::Camera& camera, int seed) {
            const DeviceImage<Rgba8> image(backend, synthetic::renderTown(backend, camera, seed));
            return findFeatures(backend, image.view());
        };
        const Features a = featuresOf(first, 0), b = featuresOf(second, 1);
        const std::vector<PhotoPair> pairs =
            test::matchPhotos(backend, {{&a, first.lens}, {&b, second.lens}}, {});
        QCOMPARE(pairs.size(), 1U);
        const Mat3d essential = sfm::essentialOf(second.cameraFromWorld * inverse(first.cameraFromWorld));
        const auto exact = std::ranges::count_if(pairs[0].inliers, [&](Match match) {
            const sfm::RayPair rays{sfm::Ray::of(first.lens, a.keypoints[match.first].position),
                                    sfm::Ray::of(second.lens, b.keypoints[match.second].position)};
            return first.lens.fx * std::abs(sampsonError(essential, rays)) < 0.3;
        });
        QCOMPARE_GT(exact, 100);
        QCOMPARE_GT(double(exact), 0.75 * double(pairs[0].inliers.size()));
    }
};
MAQUETTE_TEST(TownTest)

}  // namespace maquette

#include "town_test.moc"
