#include "core/sfm/frame_fit.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr FrameTolerance kTolerance{.degrees = 5, .spread = 0.1, .quorum = 0.5};

Similarity truth() {
    return {3, rotationFromAxisAngle(Vec3d{0.3, -1, 2}), {5, 6, 7}};
}

/// On an arc. The first `strays` stand elsewhere in the source.
std::vector<CameraTwice> camerasWith(int strays) {
    std::vector<CameraTwice> cameras;
    for (int i = 0; i < 20; ++i) {
        const Rigid3d pose{rotationFromAxisAngle(Vec3d{0, 0.2 * i, 0}), {0, 0, 2}};
        const Rigid3d stray{rotationFromAxisAngle(Vec3d{1.0 * i, 2, 0.5 * i}), {1.0 * (i % 3), 3, 1}};
        cameras.push_back({movedCamera(pose, truth()), i < strays ? stray : pose});
    }
    return cameras;
}

}  // namespace

class FrameFitTest : public QObject {
    Q_OBJECT

private slots:
    void aFewStraysDoNotMoveTheFrame() {
        for (const int strays : {0, 1, 5}) {
            const std::optional<Similarity> fit = fitFrame(camerasWith(strays), kTolerance);
            QVERIFY(fit);
            QCOMPARE_LT(norm(*fit * Vec3d{1, 2, 3} - truth() * Vec3d{1, 2, 3}), 1e-9);
        }
    }

    void withoutAMajorityThereIsNoFrame() {
        QVERIFY(!fitFrame(camerasWith(10), kTolerance));
        QVERIFY(!fitFrame({camerasWith(0).front()}, kTolerance));
        FrameTolerance held = kTolerance;
        held.keepsScale = true;
        QVERIFY(!fitFrame(camerasWith(0), held));
        QCOMPARE(fitFrame({camerasWith(0).front()}, held)->scale, 1.0);
    }
};
MAQUETTE_TEST(FrameFitTest)

}  // namespace maquette

#include "frame_fit_test.moc"
