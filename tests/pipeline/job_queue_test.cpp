#include "core/pipeline/job_queue.h"

#include <atomic>

#include "core/base/snapshot.h"
#include "core/pipeline/timeline.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

/// Pauses itself, then counts steps for ever.
Job counting(std::atomic<int>& steps) {
    return {.work = [&steps](JobControl& control) {
        for (control.pause();; control.countStep()) {
            control.checkpoint();
            ++steps;
        }
    }};
}

}  // namespace

class JobQueueTest : public QObject {
    Q_OBJECT
private slots:
    void stepsExactlyAndCancelsWhileParked() {
        std::atomic<int> steps = 0;
        JobQueue queue;
        const JobId id = queue.submit(counting(steps));
        QTRY_COMPARE(queue.info(id).state, JobState::Paused);
        queue.step(id, 3);
        QTRY_VERIFY(steps == 3 && queue.info(id).state == JobState::Paused);
        queue.cancel(id);
        QCOMPARE(queue.wait(id).state, JobState::Cancelled);
        QCOMPARE(steps.load(), 3);
    }

    void aPausedJobHoldsBackOrdinaryJobsButNoPreview() {
        std::atomic<int> steps = 0;
        JobQueue queue;
        const JobId parked = queue.submit(counting(steps));
        const JobId behind = queue.submit({.work = [](JobControl&) {}});
        QTRY_COMPARE(queue.info(parked).state, JobState::Paused);
        QCOMPARE(queue.wait(queue.submit({.work = [](JobControl&) {}, .urgent = true})).state,
                 JobState::Done);
        QCOMPARE(queue.info(behind).state, JobState::Waiting);
        queue.move(behind, 0);
        QCOMPARE(queue.wait(behind).state, JobState::Done);
    }

    void aPreviewRunsAloneBetweenTwoSteps() {
        std::atomic<int> steps = 0;
        JobQueue queue;
        const JobId running = queue.submit(counting(steps));
        QTRY_COMPARE(queue.info(running).state, JobState::Paused);
        queue.resume(running);
        QTRY_VERIFY(steps > 0);
        int moved = -1;
        const auto look = [&](JobControl&) {
            const int before = steps;
            QTest::qSleep(20);
            moved = steps - before;
        };
        queue.wait(queue.submit({.work = look, .urgent = true}));
        QCOMPARE(moved, 0);
    }

    void aNewerRequestReplacesTheOlder() {
        std::atomic<int> steps = 0;
        JobQueue queue;
        Job old = counting(steps);
        old.replaceKey = "preview";
        const JobId id = queue.submit(old);
        QCOMPARE(queue.wait(queue.submit({.work = [](JobControl&) {}, .replaceKey = "preview"})).state,
                 JobState::Done);
        QCOMPARE(queue.wait(id).state, JobState::Cancelled);
    }

    void aFailureEndsOneJobOnly() {
        JobQueue queue;
        const JobId failing = queue.submit({.work = [](JobControl&) { throw std::bad_alloc(); }});
        QCOMPARE(queue.wait(queue.submit({.work = [](JobControl&) {}})).state, JobState::Done);
        QCOMPARE(queue.info(failing).error->code, "memory");
    }

    void theTimelineKeepsEveryRecordAndThinsSnapshotsEvenly() {
        Timeline timeline(10 * sizeof(int));
        for (int step = 0; step < 200; ++step) {
            const auto snapshot = std::make_shared<Snapshot>();
            snapshot->add(test::cpu(), "step", std::vector{step});
            timeline.append("stage", {.values = {{"step", step}}, .snapshot = snapshot}, true);
        }
        QCOMPARE(timeline.count("stage"), 200);
        QCOMPARE(timeline.snapshotBytes(), 10 * sizeof(int));
        QCOMPARE(timeline.snapshotAt("stage", 199).value("step"), 199.0);
        for (int step = 0; step < 200; ++step)
            QCOMPARE_LT(step - timeline.snapshotAt("stage", step).value("step", -99), 50);
    }
};
MAQUETTE_TEST(JobQueueTest)

}  // namespace maquette

#include "job_queue_test.moc"
