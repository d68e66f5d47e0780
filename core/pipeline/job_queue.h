#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace maquette {

using JobId = int;

enum class JobState { Waiting, Running, Paused, Done, Failed, Cancelled };

struct JobInfo {
    JobId id = 0;
    std::string title;
    bool urgent = false;
    JobState state = JobState::Waiting;
    std::string activity;
    float progress = 0;       ///< From 0 to 1.
    double seconds = 0;       ///< Spent working; pauses do not count.
    double secondsLeft = -1;  ///< Negative while there is no estimate.
    std::optional<ErrorInfo> error;

    [[nodiscard]] bool ended() const { return state >= JobState::Done; }
};

/// Thrown out of `JobControl::checkpoint`, to unwind a job.
struct Cancelled : std::exception {};

/// A job's line to the queue. The defaults serve work that runs outside a queue.
class JobControl {
public:
    virtual ~JobControl() = default;
    /// Call it between steps, on the job's own thread. The job is parked here while it is paused or urgent
    /// work runs, and gets `Cancelled` thrown if it has been cancelled.
    virtual void checkpoint() {}
    /// Counts a solver's step for `JobQueue::step`.
    virtual void countStep() {}
    /// Whether the user is stepping, and so wants one step at a time, with its snapshot.
    [[nodiscard]] virtual bool stepping() const { return false; }
    /// Stays parked at the next checkpoint until it is resumed or stepped.
    virtual void pause() {}
    virtual void report(const std::string& /*activity*/, float /*progress*/) {}
};

struct Job {
    std::string title;
    /// Captures its inputs by value. What it throws ends up in `JobInfo::error`.
    std::function<void(JobControl&)> work;
    /// Goes ahead of ordinary jobs at their next checkpoint: previews, loads and exports.
    bool urgent = false;
    /// Cancels any unfinished job with the same key, so that dragging a slider builds no backlog.
    std::string replaceKey;
};

/// Runs one job at a time, in order, and schedules at checkpoints. Any thread may call it, and only `wait`
/// and the destructor block. Ended jobs stay listed, except urgent ones beyond the most recent.
class JobQueue {
public:
    /// `onChange` is called on any thread when a job's state changes, but not for mere progress.
    explicit JobQueue(std::function<void(const JobInfo&)> onChange = {});
    /// Cancels every job and waits for them.
    ~JobQueue();

    JobId submit(Job job);
    void pause(JobId id);
    void resume(JobId id);
    /// Lets the job take this many solver steps, then pauses it.
    void step(JobId id, int steps = 1);
    void cancel(JobId id);
    /// Moves the job to this place in `jobs()`. One that it overtakes is parked at its next checkpoint.
    void move(JobId id, int position);

    [[nodiscard]] std::vector<JobInfo> jobs() const;
    /// A job that is no longer listed counts as done.
    [[nodiscard]] JobInfo info(JobId id) const;
    /// Until the job has ended, or for at most this long.
    JobInfo wait(JobId id, double seconds = 1e6) const;

private:
    struct Slot;
    struct State;
    std::unique_ptr<State> state_;
};

/// The exception being handled as an error for the user. Call it inside a `catch`.
[[nodiscard]] ErrorInfo currentError();

}  // namespace maquette
