#include "core/sfm/lens_groups.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

std::vector<PhotoInfo> alike(int count) {
    return std::vector(count,
                       PhotoInfo{.width = 800, .height = 400, .make = "A", .focalMm = 5, .focalPx = 700});
}

}  // namespace

class LensGroupsTest : public QObject {
    Q_OBJECT

private slots:
    void everyTagThatDiffersPartsALens() {
        std::vector<PhotoInfo> infos = alike(7);
        infos[0].equivalentMm = 28;
        infos[1].digitalZoom = 1;
        infos[2].digitalZoom = 2;
        infos[3].equivalentMm = 35;
        infos[4].serials = "17";
        infos[5].focalMm = 6;
        const CameraPriors priors = cameraPriors(infos, {});
        QCOMPARE(priors.lensOfPhoto, (std::vector{0, 0, 1, 2, 3, 4, 0}));
        QCOMPARE(priors.sources[1], LensSource::Guess);
        QCOMPARE(cameraPriors(infos, {.sharing = LensSharing::One}).lenses.size(), 1U);
    }

    void foldersAreCamerasUnlessSerialsOrTheirSizesSayOtherwise() {
        std::vector<PhotoInfo> infos = alike(6);
        const std::vector<std::string> byCamera{"l/1", "l/2", "l/3", "r/1", "r/2", "r/3"};
        QCOMPARE(camerasOf(infos, byCamera), (std::vector{0, 0, 0, 1, 1, 1}));
        QCOMPARE(camerasOf(infos, {"1/a", "1/b", "2/a", "2/b", "3/a", "3/b"}), std::vector(6, 0));
        for (PhotoInfo& info : infos) info.serials = "17";
        QCOMPARE(camerasOf(infos, byCamera), std::vector(6, 0));
    }

    void theFewDoNotMakeASphere() {
        std::vector<PhotoInfo> infos = alike(6);
        infos[0].isSpherical = true;
        QVERIFY(!cameraPriors(infos, {}).lenses.at(0).isWide());
        infos[1].isSpherical = infos[2].isSpherical = true;
        QCOMPARE(cameraPriors(infos, {}).lenses.at(0).model, LensModel::Spherical);
        QVERIFY(!cameraPriors(infos, {}, {.model = CameraModel::Pinhole}).lenses.at(0).isWide());
    }

    void aCalibrationFitsItsShapeAtAnySize() {
        const Lensd half{.fx = 300, .fy = 300, .cx = 201, .cy = 99, .width = 400, .height = 200};
        QCOMPARE(cameraPriors(alike(2), {}, {.calibration = half}).lenses.at(0).cx, 402.0);
        QCOMPARE(test::errorCodeOf(
                     [&] { return cameraPriors(alike(2), {}, {.calibration = half.resized(400, 300)}); }),
                 "bad_setting");
    }
};
MAQUETTE_TEST(LensGroupsTest)

}  // namespace maquette

#include "lens_groups_test.moc"
