#include "core/stereo/view_plan.h"

#include "core/synthetic/render.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// Cameras 5 from a small cluster of points that all of them see.
SparseModel arc(const std::vector<double>& anglesDegrees) {
    SparseModel model{.lenses = {synthetic::centredLens(640, 480, 700)}};
    TiePoint point;
    for (const double angle : anglesDegrees) {
        point.track.push_back({.photo = int(model.photos.size())});
        const Vec3d eye{5 * std::sin(radians(angle)), -5 * std::cos(radians(angle)), 0};
        model.photos.push_back({true, 0, synthetic::lookAt(eye, {})});
    }
    for (int i = -10; i <= 10; ++i) {
        point.position = {0, 0.02 * i, 0.01 * i};
        model.points.push_back(point);
    }
    return model;
}

}  // namespace

class ViewPlanTest : public QObject {
    Q_OBJECT
private slots:
    void prefersModerateAngles() {
        const ViewPlan plan = planViews(arc({0, 1, 12, 80, -25}), 2)[0];
        QCOMPARE(plan.sources, (std::vector{2, 4}));
        QCOMPARE(plan.overlaps, (std::vector{2, 4, 3, 1}));
        QVERIFY(plan.nearDepth > 2 && plan.nearDepth < 4.8f);
        QVERIFY(plan.farDepth > 5.2f && plan.farDepth < 10);
    }

    void aPartWithoutTiePointsGetsASourceToo() {
        SparseModel model = arc({0, 10, -10, 25});
        for (const int photo : {1, 2}) {  // These see the tie points at their top edge, and nothing above.
            Rigid3d& pose = model.photos[photo].cameraFromWorld;
            pose = synthetic::lookAt(pose.centre(), {0, 0, -1.5});
        }
        const std::vector<int> sources = planViews(model, 2)[0].sources;
        QCOMPARE(std::ranges::count(sources, 3), 1);
    }

    void leavesOutPhotosThatAreNotPlaced() {
        SparseModel model = arc({0, 10, 20});
        model.photos[1].placed = false;
        const std::vector<ViewPlan> plans = planViews(model, 8);
        QCOMPARE(plans[0].sources, std::vector{2});
        QCOMPARE(workOrder(plans), (std::vector{0, 2}));
    }

    void findsNoPartnerWithoutABaseline() { QVERIFY(workOrder(planViews(arc({0, 0, 0}), 8)).empty()); }
};
MAQUETTE_TEST(ViewPlanTest)

}  // namespace maquette

#include "view_plan_test.moc"
