#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/icp/motion_system.h"
#include "tests/registration/captures.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using test::misfit;
using test::reframed;
using test::TrueCapture;

constexpr bool kMeasured = true, kPhotos = false;
constexpr double kNearM = 0.001;  ///< A fifth of a footprint, and a third of a per cent of the scale.

Registration registered(Backend& backend, const std::vector<TrueCapture>& captures,
                        const RegisterOptions& options = {}, const std::vector<CaptureStart>& starts = {}) {
    RegisterSolver solver(backend, test::surfacesOf(backend, captures), options, starts);
    solver.runToEnd();
    return solver.registration();
}

/// Off by 3 cm, ten degrees and a tenth of the scale.
CaptureStart roughStart(const std::vector<TrueCapture>& captures, int source, int target) {
    const Similarity slip{1.1, rotationFromAxisAngle(Vec3d{0.05, -0.1, 0.14}), {0.02, -0.02, 0.01}};
    return {source, target,
            inverse(captures[target].trueFromCapture) * slip * captures[source].trueFromCapture};
}

/// Crates and balls, strewn where the sample scene would stand.
synthetic::Scene clutter(int seed) {
    Random random(seed);
    synthetic::Scene scene;
    for (int i = 0; i < 6; ++i) {
        const auto place = [&] {
            return Vec3d{random.uniform(-0.25f, 0.25f), random.uniform(-0.25f, 0.25f), -0.03};
        };
        scene.add(synthetic::box(place(), {0.1, random.uniform(0.04f, 0.1f), random.uniform(0.04f, 0.15f)},
                                 random.uniform(0, 90)));
        scene.add(synthetic::sphere(place(), random.uniform(0.03f, 0.06f)));
    }
    return test::onAFloor(scene);
}

}  // namespace

class RegisterTest : public QObject {
    Q_OBJECT
    const synthetic::Scene town_ = synthetic::sampleScene();
    const TrueCapture front_ = test::captureOf(town_, 0, 3), side_ = test::captureOf(town_, 2, 3),
                      withFloor_ = test::captureOf(test::onAFloor(town_), 1, 5);

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void findsTheScaleOfPhotosThatSeeMore() {
        FETCH_BACKEND();
        for (const auto& [photos, scale] : {std::pair{0, 730.0}, {1, 0.0042}}) {
            std::vector<TrueCapture> captures(2, reframed(front_, 1, 1, kMeasured));
            captures[photos] = reframed(withFloor_, 2 + photos, scale, kPhotos);
            const Registration result = registered(backend, captures);
            QCOMPARE_LT(misfit(captures, result, 0, 1), kNearM);
            QCOMPARE(result.captures[1 - photos].worldFromCapture.scale, 1.0);
            QCOMPARE(norm(result.captures[0].worldFromCapture.translation), 0.0);
            QCOMPARE(trace(result.captures[0].worldFromCapture.rotation), 3.0);
            const ScanOverlap pair = result.overlaps.at(0);
            QCOMPARE_GT(pair.overlap, 0.5f);
            QVERIFY(pair.residual > 0.0001f && pair.residual < 0.002f);
            QCOMPARE(pair.unconstrained, 0);
        }
    }

    void takesTheExactRatioOfUnits() {
        FETCH_BACKEND();
        for (const double metres : {1.0, 0.001, 0.3048}) {
            const std::vector captures{reframed(front_, 1, 1, kMeasured),
                                       reframed(side_, 2, 1 / metres, kMeasured)};
            const Registration result = registered(backend, captures);
            QCOMPARE_LT(misfit(captures, result, 0, 1), kNearM);
            QCOMPARE(result.captures[1].worldFromCapture.scale, metres);
        }
    }

    void doesNotResizeWhatIsMeasured() {
        FETCH_BACKEND();
        const Registration result =
            registered(backend, {reframed(front_, 1, 1, kMeasured), reframed(side_, 2, 1.4, kMeasured)});
        QVERIFY(result.captures[0].fate == CaptureFate::Placed);
        QVERIFY(result.captures[1].fate == CaptureFate::FitsNowhere);
    }

    void takesNoFloorForAFit() {
        FETCH_BACKEND();
        const TrueCapture floor = test::captureOf(test::onAFloor({}), 0, 2);
        const Registration planes =
            registered(backend, {reframed(floor, 1, 1, kMeasured), reframed(floor, 1, 1, kMeasured)});
        QVERIFY(planes.captures[1].fate == CaptureFate::FitsNowhere);
        QCOMPARE_GT(planes.captures[1].bestOverlap, 0.9f);
        QVERIFY(planes.captures[1].bestCanSlide);

        // Whatever agreement is asked for, what stands on the floors must coincide beyond chance.
        const Registration rooms = registered(backend,
                                              {reframed(test::captureOf(clutter(1), 0, 3), 1, 1, kPhotos),
                                               reframed(test::captureOf(clutter(2), 0, 3), 2, 5, kPhotos)},
                                              {.minAgreement = 0});
        QVERIFY(rooms.captures[1].fate == CaptureFate::FitsNowhere);
        QVERIFY(rooms.overlaps.empty());
    }

    void fitsSmallThingsOnALargeFloor() {
        FETCH_BACKEND();
        const std::vector captures{reframed(test::captureOf(clutter(3), 0, 3), 1, 1, kPhotos),
                                   reframed(test::captureOf(clutter(3), 2, 3), 2, 5, kPhotos)};
        QCOMPARE_LT(misfit(captures, registered(backend, captures), 0, 1), kNearM);
    }

    void refinesAndJudgesAStart() {
        FETCH_BACKEND();
        std::vector captures{reframed(front_, 1, 3, kPhotos), reframed(withFloor_, 2, 40, kPhotos)};
        QVERIFY(registered(backend, captures, {.guesses = 0}).captures[1].fate == CaptureFate::FitsNowhere);
        const Registration result =
            registered(backend, captures, {.guesses = 0}, {roughStart(captures, 0, 1)});
        QCOMPARE_LT(misfit(captures, result, 0, 1), kNearM);
        QCOMPARE(result.captures[0].worldFromCapture.scale, 1.0);

        CaptureStart wrong = roughStart(captures, 1, 0);
        wrong.targetFromSource.translation += Vec3d{20, 0, 0};
        QVERIFY(registered(backend, captures, {}, {wrong}).captures[1].fate == CaptureFate::FitsNowhere);
    }

    void tiesUnitsTogetherThroughPhotos() {
        FETCH_BACKEND();
        for (const double perMetre : {1000.0, 700.0}) {
            const std::vector captures{reframed(withFloor_, 1, 17, kPhotos),
                                       reframed(front_, 2, 1, kMeasured),
                                       reframed(side_, 3, perMetre, kMeasured)};
            const Registration result = registered(backend, captures, {.guesses = 0},
                                                   {roughStart(captures, 1, 0), roughStart(captures, 0, 2)});
            if (perMetre == 700) {
                QCOMPARE(std::ranges::count(result.captures, CaptureFate::Placed, &CapturePose::fate), 2);
                continue;
            }
            QCOMPARE_LT(misfit(captures, result, 1, 0), kNearM);
            QCOMPARE_LT(misfit(captures, result, 1, 2), kNearM);
            QCOMPARE(result.captures[2].worldFromCapture.scale, 0.001);
            QCOMPARE(result.overlaps.size(), 3U);
        }
    }

    void placesTheLargestGroupOrTheEarliest() {
        FETCH_BACKEND();
        using enum ScanFate;
        TrueCapture few;
        for (int i = 0; i < 20; ++i) few.add({float(i), float(i % 3), 0}, {0, 0, 1}, 1);
        const TrueCapture other = test::captureOf(clutter(1), 0, 2);
        std::vector captures{TrueCapture{}, few, other, front_, side_, other};
        const auto fates = [&](const std::vector<CaptureStart>& starts) {
            std::vector<CaptureFate> found;
            for (const CapturePose& pose : registered(backend, captures, {.guesses = 0}, starts).captures)
                found.push_back(pose.fate);
            return found;
        };
        QVERIFY(fates({{3, 4}}) ==
                std::vector({TooFewPoints, TooFewPoints, FitsNowhere, Placed, Placed, FitsNowhere}));
        QVERIFY(fates({{3, 4}, {5, 2}}) ==
                std::vector({TooFewPoints, TooFewPoints, Placed, OtherGroup, OtherGroup, Placed}));
        captures.resize(2);
        QCOMPARE(test::errorCodeOf([&] { fates({}); }), std::string("too_few_points"));
    }

    void givesTheSameBytesHoweverItRuns() {
        FETCH_BACKEND();
        const std::vector captures{reframed(front_, 1, 1, kMeasured), reframed(side_, 2, 9, kPhotos)};
        const Registration plain = registered(backend, captures);
        QCOMPARE_LT(misfit(captures, plain, 0, 1), kNearM);
        const ThreadLimit one(1);
        RegisterSolver solver(backend, test::surfacesOf(backend, captures));
        QStringList pictured;
        for (float progress = 0; !solver.finished();) {
            const StepRecord step = solver.step(Watch::Snapshots);
            QCOMPARE_GE(step.progress, std::exchange(progress, step.progress));
            if (!step.snapshot) continue;
            pictured << QString::fromStdString(step.phase);
            const auto fates = step.snapshot->find("fates")->download<icp::PairFate>();
            for (const char* name : {"source", "partners", "residuals"})
                QCOMPARE(step.snapshot->find(name)->count(), std::ssize(fates));
            QVERIFY(step.snapshot->find(step.phase == "icp" ? "target" : "scans") != nullptr);
            QCOMPARE_GT(4 * std::ranges::count(fates, icp::PairFate::Inlier), std::ssize(fates));
        }
        QVERIFY(pictured.contains("icp") && pictured.contains("joint"));
        QVERIFY(std::memcmp(&plain.captures[1].worldFromCapture,
                            &solver.registration().captures[1].worldFromCapture, sizeof(Similarity)) == 0);
    }
};

MAQUETTE_TEST(RegisterTest)

}  // namespace maquette

#include "register_test.moc"
