#include <cstring>

#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/tracking/color_registration.h"
#include "core/tracking/fusion.h"
#include "tests/support/test.h"
#include "tests/tracking/recordings.h"

namespace maquette::tracking {
namespace {

using test::lap;
using test::RenderedRecording;

constexpr float kVoxelSizeM = 0.015f;

struct Run {
    TrackResult result;
    test::PoseError worst;
    QList<int> withoutPose;
    int fusedAgain = 0;
    std::size_t peakBytes = 0;  ///< Between steps.
};

Run track(Backend& backend, const RenderedRecording& recording, const TrackOptions& options = {},
          const GivenPoses& given = {}) {
    Tracker tracker(backend, recording.sensor, kVoxelSizeM, int(recording.frames.size()), recording.source(),
                    options, given);
    Run run;
    while (!tracker.finished()) {
        run.fusedAgain += tracker.step(Watch::None).phase == "fuse_again" ? 1 : 0;
        run.peakBytes = maxOf(run.peakBytes, backend.bytesInUse());
    }
    run.result = tracker.result();
    for (int frame = 0, first = -1; frame < int(recording.frames.size()); ++frame) {
        if (!run.result.frames[frame].hasPose()) {
            run.withoutPose << frame;
            continue;
        }
        if (first < 0) first = frame;
        const auto error =
            test::errorOf(run.result.frames[frame].worldFromCamera, recording.trueMotion(first, frame));
        run.worst = {maxOf(run.worst.metres, error.metres), maxOf(run.worst.degrees, error.degrees)};
    }
    return run;
}

RenderedRecording part(int first, int end, int step = 1) {
    return RenderedRecording().take(lap(), first, end, step);
}

RenderedRecording withoutColor(RenderedRecording recording) {
    for (std::size_t frame = 0; frame < recording.frames.size(); ++frame)
        recording.edit(frame, [](FrameImages& images) { images.color = {}; });
    return recording;
}

RenderedRecording elsewhere(double wallY) {
    RenderedRecording recording;
    const synthetic::Scene wall{
        {{synthetic::box({0, wallY, -5}, {10, 1, 10})}, {synthetic::sphere({0.3, 1, 0}, 0.2)}}};
    recording.add(wall, {synthetic::recordingCamera(0, 204).lens, synthetic::lookAt({}, {0, 1, 0})});
    return recording;
}

}  // namespace

#define VERIFY_WITHIN(run, limitM)                                     \
    QVERIFY2((run).worst.metres < (limitM) && (run).worst.degrees < 1, \
             qPrintable(QString::number((run).worst.metres)))

class TrackerTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void followsTheCameraInEveryMode() {
        FETCH_BACKEND();
        for (const Run& run : {track(backend, part(0, 16)), track(backend, withoutColor(part(0, 16))),
                               track(backend, part(0, 16), {.target = TrackTarget::Frame})}) {
            QCOMPARE(run.withoutPose, {});
            VERIFY_WITHIN(run, 0.012);
        }
    }

    void followsFastTurns() {
        FETCH_BACKEND();
        RenderedRecording recording;
        for (const double turnDegrees : {0, 1, 9, 22, 14, -2, -20, -19, -4}) {
            synthetic::Camera camera = synthetic::recordingCamera(0, 204);
            camera.cameraFromWorld = Rigid3d{rotationFromAxisAngle(Vec3d{0, 1, 0.5} * radians(turnDegrees))} *
                                     camera.cameraFromWorld;
            recording.add(synthetic::recordingScene(), camera);
        }
        const Run run = track(backend, recording);
        QCOMPARE(run.withoutPose, {});
        VERIFY_WITHIN(run, 0.01);
    }

    void losesOnlyTheFramesThatAreBad() {
        FETCH_BACKEND();
        RenderedRecording recording = elsewhere(2);
        recording.take(lap(), 0, 14).take(elsewhere(3.5), 0, 1).take(lap(), 14, 18).take(lap(), 1, 5);
        recording.edit(
            4, [](FrameImages& images) { images.depth.pixels.assign(images.depth.pixels.size(), 0); });
        recording.edit(8, [](FrameImages& images) { images = {.problem = "It is missing."}; });
        const Run run = track(backend, recording);
        QCOMPARE(run.withoutPose, (QList{0, 4, 8, 15}));
        const std::vector<TrackedFrame>& frames = run.result.frames;
        QCOMPARE(frames[0].fate, FrameFate::Detached);
        QVERIFY(frames[4].reason.find("blank") != std::string::npos);
        QCOMPARE(frames[8].reason, "It is missing.");
        QCOMPARE(frames[15].fate, FrameFate::Lost);
        QCOMPARE(frames[20].fate, FrameFate::Recovered);
        VERIFY_WITHIN(run, 0.012);
    }

    void aJumpIntoTheUnseenIsJoinedWhenTheViewsMeet() {
        FETCH_BACKEND();
        const Run run = track(backend, part(0, 6).take(lap(), 44, 74));
        QCOMPARE(run.withoutPose, {});
        QVERIFY(run.fusedAgain > 0);
        VERIFY_WITHIN(run, 0.02);
    }

    void depthAloneRecoversFromAJump() {
        FETCH_BACKEND();
        const Run run = track(backend, withoutColor(part(0, 20).take(lap(), 1, 4)));
        QCOMPARE(run.withoutPose, {});
        VERIFY_WITHIN(run, 0.012);
    }

    void aBareWallIsIllConditionedAndAPatternedOneIsNot() {
        FETCH_BACKEND();
        const Run patterned = track(backend, test::alongAWall(8, 1)),
                  bare = track(backend, test::alongAWall(4, 0));
        QCOMPARE(patterned.withoutPose, {});
        VERIFY_WITHIN(patterned, 0.006);
        QCOMPARE(bare.withoutPose, (QList{1, 2, 3}));
        QCOMPARE(bare.result.frames[2].fate, FrameFate::IllConditioned);
    }

    void aLoopTakesOutTheDrift() {
        FETCH_BACKEND();
        RenderedRecording recording = part(0, 73);
        recording.sensor.depthCamera.fx *= 1.04f;  // A wrong lens makes it drift.
        recording.sensor.colorCamera = recording.sensor.depthCamera;
        const Run open = track(backend, recording, {.closeLoops = false}), closed = track(backend, recording);
        const auto gapOf = [](const Run& run) {
            return norm(run.result.frames.back().worldFromCamera.translation);
        };
        QVERIFY(closed.result.loopsClosed > 0 && closed.fusedAgain > 0 && open.fusedAgain == 0);
        QVERIFY2(gapOf(closed) < gapOf(open) / 3,
                 qPrintable(QString("%1 %2").arg(gapOf(closed)).arg(gapOf(open))));
    }

    void memoryFollowsTheSurfaceAndNotTheFrames() {
        FETCH_BACKEND();
        const auto toAndFro = [](int rounds) {
            RenderedRecording recording;
            for (int frame = 0; frame < 12 * rounds; ++frame)
                recording.take(lap(), std::abs(frame % 12 - 6), std::abs(frame % 12 - 6) + 1);
            return recording;
        };
        const Run once = track(backend, toAndFro(1)), tenTimes = track(backend, toAndFro(10));
        QCOMPARE(tenTimes.withoutPose, {});
        QVERIFY(double(tenTimes.peakBytes) < 1.1 * double(once.peakBytes));
    }

    void watchingChangesNoByte() {
        FETCH_BACKEND();
        const RenderedRecording recording = part(0, 4).take(lap(), 9, 11);
        const TrackResult unwatched = track(backend, recording).result;
        const ThreadLimit one(1);
        Tracker tracker(backend, recording.sensor, kVoxelSizeM, 6, recording.source());
        StepRecord last;
        int iterations = 0;
        for (int step = 0; !tracker.finished(); ++step) {
            last = tracker.step(step == 5 ? Watch::None : Watch::Snapshots);
            iterations += last.phase == "icp" && last.snapshot->kind == "icp" ? 1 : 0;
        }
        QVERIFY(iterations >= 15);
        QCOMPARE(last.snapshot->find("trajectory")->count(), 6);
        QVERIFY(last.snapshot->find("model")->count() > 5000);
        const TrackResult watched = tracker.result();
        for (int frame = 0; frame < 6; ++frame)
            QVERIFY(std::memcmp(&watched.frames[frame].worldFromCamera,
                                &unwatched.frames[frame].worldFromCamera, sizeof(Rigid3d)) == 0);
    }

    void theFusedCloudLiesOnTheScene() {
        FETCH_BACKEND();
        std::vector<PosedFrame> frames;
        for (int frame = 0; frame < 72; frame += 3)
            frames.push_back({frame, lap().worldFromCamera[frame].as<float>()});
        const auto fuse = [&] {
            FrameFusion fusion(backend, lap().sensor, 0.01f, frames, lap().source());
            fusion.runToEnd();
            return download(fusion.cloud());
        };
        const Geometry cloud = fuse();
        QVERIFY(cloud.positions.size() > 30'000 && cloud.positions == fuse().positions);
        const synthetic::Scene scene = synthetic::recordingScene();
        double close = 0, outward = 0, warm = 0, count = 0;
        for (std::size_t i = 0; i < cloud.positions.size(); i += 10, ++count) {
            const Vec3d point = cloud.positions[i].as<double>(), step = cloud.normals[i].as<double>() * 0.004;
            close += std::abs(scene.distance(point)) < 0.005 ? 1 : 0;
            outward += scene.distance(point + step) > scene.distance(point - step) ? 1 : 0;
            warm += cloud.colors[i].r > cloud.colors[i].b ? 1 : 0;
        }
        QVERIFY2(close > 0.85 * count && outward > 0.95 * count && warm > 0.6 * count,
                 qPrintable(QString("%1 %2 %3").arg(close / count).arg(outward / count).arg(warm / count)));
    }

    void findsAColorCameraThatSitsElsewhere() {
        RenderedRecording recording = part(0, 72, 9);
        Sensor sensor = recording.sensor;
        QVERIFY(!registerColor(sensor, recording.frames));
        const Lensd lens = synthetic::centredLens(320, 240, 230);
        for (std::size_t frame = 0; frame < recording.frames.size(); ++frame)
            recording.edit(frame, [&](FrameImages& images) {
                const Rigid3d pose =
                    Rigid3d{.translation = {0.04, 0, 0}} * inverse(recording.worldFromCamera[frame]);
                images.color = synthetic::render(synthetic::recordingScene(), {lens, pose}).color;
            });
        QVERIFY(registerColor(sensor, recording.frames));
        for (const Vec3f point : {Vec3f{0.5f, 0.2f, 1.7f}, Vec3f{-0.4f, -0.3f, 2}}) {
            const Vec2f found = sensor.colorCamera.resized(320, 240).project(point + sensor.colorFromDepth);
            QVERIFY(norm(found - lens.as<float>().project(point + Vec3f{0.04f, 0, 0})) < 2);
        }
    }

    void givenPosesHoldWhatSlidesAndBridgeGaps() {
        FETCH_BACKEND();
        for (const RenderedRecording& recording : {test::alongAWall(8, 0), part(0, 72, 18)}) {
            const Run run = track(backend, recording, {},
                                  {recording.worldFromCamera.begin(), recording.worldFromCamera.end()});
            QCOMPARE(run.withoutPose, {});
            QCOMPARE_LT(run.worst.metres, 0.01);
        }
    }

    void aJumpInTheGivenPosesIsNotFollowed() {
        FETCH_BACKEND();
        const RenderedRecording recording = part(0, 10);
        GivenPoses given(recording.worldFromCamera.begin(), recording.worldFromCamera.end());
        for (int frame = 6; frame < 10; ++frame) given[frame]->translation.x += 0.25;
        const Run run = track(backend, recording, {}, given);
        QCOMPARE(run.withoutPose, {});
        QCOMPARE_LT(run.worst.metres, 0.005);
    }
};

MAQUETTE_TEST(TrackerTest)

}  // namespace maquette::tracking

#include "tracker_test.moc"
