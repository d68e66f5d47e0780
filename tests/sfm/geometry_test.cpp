#include <algorithm>

#include "core/sfm/absolute_pose.h"

#include "core/sfm/p3p.h"
#include "core/sfm/pure_rotation.h"
#include "core/sfm/similarity_fit.h"
#include "tests/sfm/capture.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::randomVector;

double distanceBetween(const Rigid3d& a, const Rigid3d& b) {
    return norm(axisAngleOf(a.rotation * transposed(b.rotation))) + norm(a.translation - b.translation);
}

Vec2d planePointOf(Vec3d p) {
    return {p.x / p.z, p.y / p.z};
}

std::vector<sfm::RayPair> matchesOf(const std::vector<Vec3d>& inFirst, const Rigid3d& secondFromFirst) {
    std::vector<sfm::RayPair> matches;
    for (const Vec3d& point : inFirst)
        matches.push_back({sfm::Ray::onPlane(planePointOf(point)),
                           sfm::Ray::onPlane(planePointOf(secondFromFirst * point))});
    return matches;
}

}  // namespace

class GeometryTest : public QObject {
    Q_OBJECT
private slots:
    void threePointsGiveTheTruePose() {
        int misses = 0;
        for (int trial = 0; trial < 500; ++trial) {
            Random random(trial);
            const Rigid3d truth{rotationFromAxisAngle(randomVector(random, {2, 2, 2})), {0.2, -0.1, 5}};
            std::array<Vec3d, 3> points, rays;
            for (int i = 0; i < 3; ++i) {
                points[i] = randomVector(random, {1, 1, 1});
                rays[i] = normalized(truth * points[i]);
            }
            const std::vector<Rigid3d> poses = sfm::solveP3p(rays, points);
            misses += std::none_of(poses.begin(), poses.end(),
                                   [&](const Rigid3d& pose) { return distanceBetween(pose, truth) < 1e-4; });
        }
        QCOMPARE_LE(misses, 3);
        QVERIFY(sfm::solveP3p({Vec3d{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}, {Vec3d{1, 1, 1}, {2, 2, 2}, {3, 3, 3}})
                    .empty());
    }

    void poseAndFocalLengthSurviveOutliers() {
        const Lensd lens = test::testLens(2000);
        const Rigid3d truth{rotationFromAxisAngle(Vec3d{0.3, -2, 0.5}), {0.1, 0.2, 5}};
        Random random(5);
        std::vector<sfm::Landmark> landmarks;
        for (const Vec3d& point : test::pointsInBox(300, {}, {1, 1, 1})) {
            const Vec2d stray{random.uniform(0, 1200), random.uniform(0, 900)};
            landmarks.push_back({point, landmarks.size() % 5 < 3 ? stray : lens.project(truth * point)});
        }
        const sfm::AbsolutePose pose =
            sfm::estimateAbsolutePose(landmarks, test::testLens(900), {.findFocal = true});
        QCOMPARE(pose.inlierCount, 120);
        QCOMPARE_LT(distanceBetween(pose.cameraFromWorld, truth), 0.01);
        QCOMPARE_LT(std::abs(pose.lens.fx - 2000), 4.0);
    }

    void aFlatSceneGivesTheTruePoseAmongOthers() {
        const Rigid3d truth{rotationFromAxisAngle(Vec3d{0.05, -0.1, 3}), normalized(Vec3d{0.6, 0.1, -0.8})};
        const auto poses =
            sfm::relativePoses(matchesOf(test::pointsInBox(100, {0, 0, 6}, {2, 2, 0}), truth), {}, 1e-3);
        QCOMPARE_LE(poses.size(), 2U);
        QVERIFY(std::any_of(poses.begin(), poses.end(), [&](const sfm::RelativePose& pose) {
            return distanceBetween(pose.secondFromFirst, truth) < 1e-3;
        }));
    }

    void aSlideAlongAWallIsNoTurn() {
        const std::vector<Vec3d> wall = test::pointsInBox(100, {0, 0, 6}, {2, 2, 0});
        QVERIFY(!sfm::isPureRotation(matchesOf(wall, {.translation = {1.5, 0, 0}}), 1e-3, 3));
        QVERIFY(sfm::isPureRotation(matchesOf(wall, {rotationFromAxisAngle(Vec3d{0, 0.25, 0.1})}), 1e-3, 3));
    }

    void similarityOfPointsInAPlane() {
        const Similarity truth{2.5, rotationFromAxisAngle(Vec3d{2, -1, 2}), {4, 5, -6}};
        const std::vector<Vec3d> source = test::pointsInBox(9, {1, 2, 3}, {3, 1, 0});
        std::vector<Vec3d> target;
        for (const Vec3d& point : source) target.push_back(truth * point);
        QCOMPARE_LT(norm(fitSimilarity(source, target) * Vec3d{1, 1, 9} - truth * Vec3d{1, 1, 9}), 1e-9);
    }
};
MAQUETTE_TEST(GeometryTest)

}  // namespace maquette

#include "geometry_test.moc"
