#include "core/stereo/turntable.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr int kPhotos = 6;

/// Photos of a wall of tie points that spans `share` of their width and height.
SparseModel modelSpanning(double share) {
    SparseModel model{.lenses = {{.fx = 400, .fy = 400, .cx = 200, .cy = 200, .width = 400, .height = 400}}};
    for (int photo = 0; photo < kPhotos; ++photo)
        model.photos.push_back({true, 0, {.translation = {0.005 * photo, 0, 1}}});
    for (int row = -20; row <= 20; ++row) {
        for (int column = -20; column <= 20; ++column) {
            TiePoint& point =
                model.points.emplace_back(TiePoint{Vec3d{1.0 * column, 1.0 * row, 0} * (share / 40)});
            for (int photo = 0; photo < kPhotos; ++photo) {
                const Vec3d inCamera = model.photos[photo].cameraFromWorld * point.position;
                point.track.push_back({photo, 0, model.lenses[0].project(inCamera).as<float>()});
            }
        }
    }
    return model;
}

}  // namespace

class TurntableTest : public QObject {
    Q_OBJECT

private slots:
    void anObjectAmidStillMatchesHasTurned() {
        QVERIFY(isTurntable(modelSpanning(0.6), kPhotos));
        QVERIFY(!isTurntable(modelSpanning(0.6), 0));
    }

    void stillMatchesOverASceneThatFillsTheFrameAreLettering() {
        QVERIFY(!isTurntable(modelSpanning(0.9), kPhotos));
    }
};
MAQUETTE_TEST(TurntableTest)

}  // namespace maquette

#include "turntable_test.moc"
