#include "core/sfm/known_poses.h"

#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

SparseModel camerasOf(const test::Capture& capture) {
    SparseModel model{.lenses = capture.lenses};
    for (const test::Shot& shot : capture.shots)
        model.photos.push_back({true, shot.lens, shot.cameraFromWorld});
    return model;
}

/// Turns the camera by up to a degree and moves it by up to `shift`, along each axis.
void shake(Rigid3d& pose, Random& random, float shift) {
    const Vec3d centre = pose.centre() + test::randomVector(random, {shift, shift, shift});
    pose.rotation =
        rotationFromAxisAngle(test::randomVector(random, {1, 1, 1}) * radians(1.0)) * pose.rotation;
    pose.translation = -(pose.rotation * centre);
}

double gapBetween(const PhotoPose& a, const PhotoPose& b) {
    return norm(a.cameraFromWorld.centre() - b.cameraFromWorld.centre()) +
           norm(axisAngleOf(a.cameraFromWorld.rotation * transposed(b.cameraFromWorld.rotation)));
}

double meanGap(const SparseModel& a, const SparseModel& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.photos.size(); ++i) sum += gapBetween(a.photos[i], b.photos[i]);
    return sum / double(a.photos.size());
}

}  // namespace

class KnownPosesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Backend> backend_ = makeCpuBackend();
    test::Capture orbit_ = test::orbit(12, test::testLens(900));
    SfmInput input_ = test::inputOf(orbit_);
    SparseModel truth_ = camerasOf(orbit_);

private slots:
    void exactPosesStayAsTheyAre() {
        SparseModel model = truth_;
        QVERIFY(!turnBackConvention(model, input_));
        const KnownPoses known = fitKnownPoses(*backend_, model, input_);
        QVERIFY(known.finding && known.finding->passed && !known.adjusted);
        for (std::size_t i = 0; i < model.photos.size(); ++i)
            QVERIFY(known.model.photos[i].cameraFromWorld.translation ==
                    truth_.photos[i].cameraFromWorld.translation);
    }

    void otherConventionsAreTurnedBack() {
        const Rigid3d flip{rotationFromAxisAngle(Vec3d{radians(180.0), 0, 0})};
        for (int kind = 1; kind < 4; ++kind) {
            SparseModel model = truth_;
            for (PhotoPose& photo : model.photos) {
                if ((kind & 1) != 0) photo.cameraFromWorld = flip * photo.cameraFromWorld;
                if ((kind & 2) != 0) photo.cameraFromWorld = inverse(photo.cameraFromWorld);
            }
            QVERIFY(turnBackConvention(model, input_));
            QCOMPARE_LT(meanGap(model, truth_), 1e-9);
        }
    }

    void roughPosesAreAdjustedInTheirFrame() {
        for (const test::Capture& capture : {orbit_, test::walk(12, test::testLens(900))}) {
            const SparseModel truth = camerasOf(capture);
            const SfmInput input = test::inputOf(capture);
            SparseModel model = truth;
            Random random(3);
            for (PhotoPose& photo : model.photos) shake(photo.cameraFromWorld, random, 0.03f);
            QVERIFY(!turnBackConvention(model, input));
            const KnownPoses known = fitKnownPoses(*backend_, model, input);
            QVERIFY(known.adjusted && known.finding && known.finding->passed);
            QCOMPARE_LT(test::cameraError(known.model, capture), 0.002);
            QCOMPARE_LT(meanGap(known.model, truth), meanGap(model, truth) / 2);
        }
    }

    void aStrayPoseIsAdjustedAlone() {
        SparseModel model = truth_;
        Random random(4);
        shake(model.photos[5].cameraFromWorld, random, 0.1f);
        const KnownPoses known = fitKnownPoses(*backend_, model, input_);
        QVERIFY(known.adjusted && known.finding && known.finding->passed);
        for (int i = 0; i < 12; ++i)
            QCOMPARE_LT(gapBetween(known.model.photos[i], truth_.photos[i]), i == 5 ? 0.01 : 1e-12);
    }

    void posesOfOtherPhotosAreContradicted() {
        SparseModel model = truth_;
        for (int i = 0; i < 12; ++i) model.photos[i] = truth_.photos[i * 5 % 12];
        QVERIFY(fitKnownPoses(*backend_, model, input_).contradicted);
    }
};
MAQUETTE_TEST(KnownPosesTest)

}  // namespace maquette

#include "known_poses_test.moc"
