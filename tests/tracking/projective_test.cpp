#include <cstring>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "tests/support/test.h"
#include "tests/tracking/recordings.h"

namespace maquette::icp {

class ProjectiveTest : public QObject {
    Q_OBJECT

    test::RenderedRecording pair_;

private slots:
    void initTestCase_data() { test::addBackendRows(); }
    void initTestCase() {
        for (const double frame : {0.0, 1.0})
            pair_.add(synthetic::recordingScene(), synthetic::recordingCamera(frame, 316));
    }

    void findsAKnownMotionWithAndWithoutColor() {
        FETCH_BACKEND();
        for (const float colorWeight : {1.0f, 0.0f}) {
            const auto alignOn = [&](Backend& where) {
                return alignProjectively(where, pair_.pyramid(where, 1), pair_.pyramid(where, 0), {},
                                         {.colorWeight = colorWeight, .toleranceM = 0});
            };
            const Fit fit = alignOn(backend);
            const test::PoseError error =
                test::errorOf(fit.targetFromSource.as<double>(), pair_.trueMotion(0, 1));
            QVERIFY2(error.metres < 0.002 && error.degrees < 0.1, qPrintable(QString::number(error.metres)));
            QVERIFY(fit.agreement > 0.9f && fit.likeness > 0.9f && fit.unconstrained == 0);
            QVERIFY(norm(fit.targetFromSource.translation -
                         alignOn(test::cpu()).targetFromSource.translation) < 1e-4f);
        }
    }

    void stepsAndThreadsChangeNoByte() {
        FETCH_BACKEND();
        const DepthPyramid source = pair_.pyramid(backend, 1), target = pair_.pyramid(backend, 0);
        const Fit whole = alignProjectively(backend, source, target, {}, {.toleranceM = 0});
        const ThreadLimit one(1);
        ProjectiveIcp solver(backend, source, target, {}, {.toleranceM = 0});
        std::vector<StepRecord> records;
        while (!solver.finished()) records.push_back(solver.step(Watch::Snapshots));
        const Fit stepped = solver.fit();
        QVERIFY(std::memcmp(&stepped.targetFromSource, &whole.targetFromSource, sizeof(Rigid3f)) == 0);

        QCOMPARE(records.size(), 19U);
        QCOMPARE((QList{records[3].value("level"), records[8].value("level"), records[9].value("level")}),
                 (QList{2.0, 1.0, 0.0}));
        QVERIFY(records.back().value("error") < records.front().value("error") / 3);
        const Snapshot& last = *records.back().snapshot;
        const auto fates = last.find("fates")->download<PairFate>();
        const auto points = last.find("source")->download<Vec3f>(),
                   partners = last.find("partners")->download<Vec3f>();
        QVERIFY(std::count(fates.begin(), fates.end(), PairFate::Inlier) > 2000);
        for (std::size_t i = 0; i < fates.size(); ++i)
            QVERIFY(fates[i] != PairFate::Inlier || norm(points[i] - partners[i]) < 0.1f);
    }

    void colorKeepsAWallFromSliding() {
        FETCH_BACKEND();
        test::RenderedRecording wall = test::alongAWall(2, 1);
        wall.edit(1, [](tracking::FrameImages& images) {  // The exposure changes.
            for (Rgba8& pixel : images.color.pixels)
                for (std::uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
                    *channel = maxOf(*channel - 15, 0);
        });
        const DepthPyramid source = wall.pyramid(backend, 1), target = wall.pyramid(backend, 0);
        const Fit held = alignProjectively(backend, source, target, {});
        QVERIFY(test::errorOf(held.targetFromSource.as<double>(), wall.trueMotion(0, 1)).metres < 0.002);
        QCOMPARE(held.unconstrained, 0);
        QCOMPARE(alignProjectively(backend, source, target, {}, {.colorWeight = 0}).unconstrained, 3);
    }

    void withoutPairsNothingMoves() {
        FETCH_BACKEND();
        const Rigid3f behind{.translation = {0, 0, -50}};
        const Fit fit =
            alignProjectively(backend, pair_.pyramid(backend, 1), pair_.pyramid(backend, 0), behind);
        QVERIFY(fit.targetFromSource.translation == behind.translation);
        QCOMPARE(fit.overlap, 0.0f);
    }
};

MAQUETTE_TEST(ProjectiveTest)

}  // namespace maquette::icp

#include "projective_test.moc"
