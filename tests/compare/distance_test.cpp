#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/compare/compare.h"
#include "core/proximity/even_samples.h"
#include "tests/support/shapes.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

Buffer<float> distancesOf(Backend& backend, const Geometry& subject, const Geometry& reference) {
    DistanceSolver solver(backend, subject, reference);
    solver.runToEnd();
    return solver.takeDistances();
}

Geometry scattered(int count, float reach) {
    Geometry cloud;
    Random random(count);
    for (int i = 0; i < count; ++i)
        cloud.positions.push_back(Vec3f{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} *
                                  reach);
    return cloud;
}

/// In doubles, over every face: by the plane's own coordinates, and the sign by the sum of solid angles.
double bruteForce(const Geometry& mesh, Vec3d p) {
    double least = HUGE_VAL, angle = 0;
    for (const Vec3i face : mesh.faces) {
        Vec3d at[3];
        for (int k = 0; k < 3; ++k) at[k] = mesh.positions[face[k]].as<double>() - p;
        const auto [a, b, c] = at;
        for (int k = 0; k < 3; ++k) {
            const Vec3d edge = at[(k + 1) % 3] - at[k];
            const double t = std::clamp(-dot(at[k], edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0);
            least = std::min(least, norm(at[k] + edge * t));
        }
        const Vec3d u = b - a, v = c - a;
        const double whole = dot(u, u) * dot(v, v) - dot(u, v) * dot(u, v);
        const double s = (dot(u, v) * dot(a, v) - dot(v, v) * dot(a, u)) / whole,
                     t = (dot(u, v) * dot(a, u) - dot(u, u) * dot(a, v)) / whole;
        if (s >= 0 && t >= 0 && s + t <= 1) least = std::min(least, norm(a + u * s + v * t));
        angle += 2 * std::atan2(dot(a, cross(b, c)), norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) +
                                                         dot(b, c) * norm(a) + dot(c, a) * norm(b));
    }
    return angle > 2 * kPi ? -least : least;
}

}  // namespace

class DistanceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void agreesWithBruteForceOnMeshes() {
        FETCH_BACKEND();
        // A spike has corners and edges that some of their own faces turn their backs on.
        const Geometry spike{.positions = {{0, 0, 1}, {0.2f, 0, -1}, {-0.1f, 0.1f, -1}, {-0.1f, -0.3f, -1}},
                             .faces = {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}, {1, 3, 2}}};
        const Geometry points = scattered(1500, 1.5f);
        for (const Geometry& mesh : {test::pebble(40), spike}) {
            const std::vector<float> found = distancesOf(backend, points, mesh).download();
            for (std::size_t i = 0; i < found.size(); ++i)
                QCOMPARE_LT(std::abs(found[i] - bruteForce(mesh, points.positions[i].as<double>())), 2e-6);
        }
    }

    void agreesWithBruteForceOnClouds() {
        FETCH_BACKEND();
        Geometry piled = scattered(3000, 1);
        piled.positions.insert(piled.positions.end(), 500, {0.1f, 0.2f, 0.3f});
        for (int i = 0; i < 60; ++i) piled.positions.push_back({std::pow(1.3f, float(i)), 0, 0});
        const Geometry points = scattered(700, 1.2f);
        for (const Geometry& cloud : {piled, scattered(1, 1), scattered(13, 1)}) {
            const std::vector<float> found = distancesOf(backend, points, cloud).download();
            for (std::size_t i = 0; i < found.size(); ++i) {
                float least = HUGE_VALF;
                for (const Vec3f other : cloud.positions)
                    least = minOf(least, norm(other - points.positions[i]));
                QCOMPARE_LT(std::abs(found[i] - least), 1e-6f);
            }
        }
    }

    void findsAKnownOffsetOnEitherSideAndFarFromTheOrigin() {
        FETCH_BACKEND();
        Geometry mesh;
        test::addBall(mesh, {}, 1, -1, 200);
        mesh.origin = {500'000, 5'000'000, 100};
        const Geometry cloud = proximity::evenSamples(mesh, 20'000);
        for (const float offset : {0.002f, -0.002f}) {
            Geometry moved = cloud;
            moved.origin.x -= 0.5;
            for (std::size_t i = 0; i < moved.positions.size(); ++i)
                moved.positions[i] += moved.normals[i] * offset + Vec3f{0.5f, 0, 0};
            const DistanceSummary toMesh = summarise(distancesOf(backend, moved, mesh), 0.001);
            QCOMPARE_LT(std::abs(toMesh.mean / offset - 1), 0.005);
            QCOMPARE_LT(std::abs(toMesh.rms / 0.002 - 1), 0.005);
            QCOMPARE(offset > 0 ? toMesh.above : toMesh.below, 1.0);
            QCOMPARE_LT(std::abs(summarise(distancesOf(backend, moved, cloud), 0).mean / offset - 1), 0.005);
        }
    }

    void summarisesDistances() {
        FETCH_BACKEND();
        std::vector<float> distances;
        for (int i = 0; i <= 1000; ++i) distances.push_back(float(i % 2 == 0 ? i : -i));
        const DistanceSummary summary = summarise({backend, distances}, 100);
        QCOMPARE(summary.median, 500);
        QCOMPARE(summary.p95, 950);
        QCOMPARE(summary.max, 1000);
        QCOMPARE(summary.rms, std::sqrt(1000.0 * 2001 / 6));
        QCOMPARE(summary.within, 101.0 / 1001);
        QCOMPARE(summary.range, 2000);
        QCOMPARE(std::accumulate(summary.histogram.begin(), summary.histogram.end(), 0U), 1001U);
        QVERIFY(summary.histogram[13] == 0 && summary.histogram[16] > 30 && summary.histogram[46] == 0);
        QVERIFY(summary.colorOf(100) == summary.colorOf(-3));
        QVERIFY(summary.colorOf(900).r > summary.colorOf(900).b &&
                summary.colorOf(-900).r < summary.colorOf(-900).b);
    }

    void alignsFromAnyPoseWithoutBeingPulledByADent() {
        FETCH_BACKEND();
        const Geometry mesh = test::pebble(100),
                       dense = {.positions = proximity::evenSamples(mesh, 60'000).positions};
        Geometry dented = mesh;
        std::erase_if(dented.faces, [&](Vec3i face) { return mesh.positions[face.x].z < -0.4f; });
        for (Vec3f& p : dented.positions) p *= p.x > 0.9f ? 0.97f : 1;
        for (const auto& [turn, reference, bound] : {std::tuple{Vec3d{0.05, 0.02, 0}, &mesh, 1e-5},
                                                     {{1.5, -2, 0.7}, &mesh, 1e-5},
                                                     {{1.5, -2, 0.7}, &dense, 2e-3}}) {
            const Similarity moved{1, rotationFromAxisAngle(turn), turn * 3};
            Geometry subject = dented;
            transform(subject, moved);
            DistanceSolver solver(backend, subject, *reference, true);
            solver.runToEnd();
            for (const Vec3f p : thinned(mesh.positions, 20))
                QCOMPARE_LT(norm(solver.referenceFromSubject() * (moved * p.as<double>()) - p.as<double>()),
                            bound);
        }
    }

    void doubtsAnotherUnitOrFrame() {
        FETCH_BACKEND();
        const Geometry mesh = test::pebble(60);
        const auto doubtAfter = [&](const Similarity& change) {
            Geometry subject = mesh;
            transform(subject, change);
            const auto doubts =
                doubtsAbout(subject, mesh, summarise(distancesOf(backend, subject, mesh), 0), false);
            return doubts.empty() ? "" : doubts.front().code;
        };
        QCOMPARE(doubtAfter({.scale = 1.01}), "");
        QCOMPARE(doubtAfter({.scale = 1000}), "sizes_differ");
        QCOMPARE(doubtAfter({.scale = 0.001}), "sizes_differ");
        QCOMPARE(doubtAfter({.translation = {1, 0, 0}}), "far_apart");
    }
};
MAQUETTE_TEST(DistanceTest)

}  // namespace maquette

#include "distance_test.moc"
