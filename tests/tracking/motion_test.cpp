#include "core/base/random.h"
#include "core/icp/pose_graph.h"
#include "tests/support/test.h"
#include "tests/tracking/recordings.h"

namespace maquette::icp {
namespace {

Vec3f randomVector(Random& random) {
    return {random.normal(), random.normal(), random.normal()};
}

/// Of scattered points with normals in all directions, each moved by `twist`.
MotionSums firmSystem(const Twist& twist = {}) {
    MotionSums sums;
    Random random(1);
    for (int i = 0; i < 200; ++i) {
        const Vec3f point = randomVector(random), normal = normalized(randomVector(random));
        addResidual(sums, point, normal, dot(cross(twist.turn, point) + twist.shift, normal), 1.0f);
    }
    return sums;
}

Rigid3d onRing(int node, int count) {
    const double angle = 2 * kPi * node / count;
    return {rotationFromAxisAngle(Vec3d{0, 0, angle}), {3 * std::cos(angle), 3 * std::sin(angle), 0}};
}

}  // namespace

class MotionTest : public QObject {
    Q_OBJECT
private slots:
    void theSolveUndoesAMotion() {
        const Twist moved{{0.01f, -0.02f, 0.03f}, {0.1f, 0.2f, -0.3f}}, back = solveMotion(firmSystem(moved));
        QVERIFY(norm(back.turn + moved.turn) < 1e-4f && norm(back.shift + moved.shift) < 1e-4f);
        QVERIFY(solveMotion({}).shift == Vec3f{});
    }

    void slackCountsTheMotionsThatAShapeAllows() {
        MotionSums plane, cylinder, ball;
        Random random(2);
        const Vec3f centre{1, -2, 3};
        for (int i = 0; i < 500; ++i) {
            const Vec3f v = randomVector(random), round = normalized(Vec3f{v.x, v.y, 0});
            addResidual(plane, centre + Vec3f{v.x, v.y, 0}, Vec3f{0, 0, 1}, 0.0f, 1.0f);
            addResidual(cylinder, centre + round + Vec3f{0, 0, v.z}, round, 0.0f, 1.0f);
            addResidual(ball, centre + normalized(v), normalized(v), 0.0f, 1.0f);
        }
        QCOMPARE(freeMotionsOf(plane), 3);
        QCOMPARE(freeMotionsOf(cylinder), 2);
        QCOMPARE(freeMotionsOf(ball), 3);
        QCOMPARE(freeMotionsOf(firmSystem()), 0);
        QCOMPARE(freeMotionsOf({}), 6);
    }

    void loopsTakeOutDriftAndAFalseOneFades() {
        constexpr int kNodes = 30;
        const Rigid3d drift{rotationFromAxisAngle(Vec3d{0, 0, 0.004}), {}};
        const auto between = [](int target, int source) {
            return inverse(onRing(target, kNodes)) * onRing(source, kNodes);
        };
        std::vector<Rigid3d> poses{onRing(0, kNodes)};
        std::vector<PoseEdge> edges;
        for (int node = 1; node < kNodes; ++node) {
            edges.push_back({node - 1, node, between(node - 1, node) * drift, firmSystem()});
            poses.push_back(poses.back() * edges.back().targetFromSource);
        }
        QVERIFY(test::errorOf(poses.back(), onRing(kNodes - 1, kNodes)).metres > 0.3);
        for (const int node : {27, 28, 29}) edges.push_back({0, node, between(0, node), firmSystem(), 0.05});
        edges.push_back({1, 28, Rigid3d{.translation = {0, 0, 1}} * between(1, 28), firmSystem(), 0.05});

        const std::vector<double> weights = relaxPoses(poses, edges);
        QVERIFY(weights.back() < 0.01 && weights[kNodes] > 0.9);
        for (int node = 0; node < kNodes; ++node)
            QVERIFY(test::errorOf(poses[node], onRing(node, kNodes)).metres < 0.04);
    }
};

MAQUETTE_TEST(MotionTest)

}  // namespace maquette::icp

#include "motion_test.moc"
