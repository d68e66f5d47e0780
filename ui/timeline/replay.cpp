#include "ui/timeline/replay.h"

namespace maquette {

/// What the window's thread and the job's share.
struct Replay::Gate {
    JobQueue& jobs;
    std::shared_ptr<const Timeline> timeline;
    std::string stage;
    Goal goal;
    std::mutex mutex;
    JobId job = 0;
    int arrival = -1;

    Watch watch(const StepPlace& place) {
        if (place.stage != stage) return Watch::None;
        const std::scoped_lock lock(mutex);
        if (goal.photo >= 0 && place.photo != goal.photo) return Watch::Steps;
        if (place.index >= goal.step && progressBefore(place.index) >= goal.progress) {
            arrival = place.index;
            goal = Goal::end(goal.photo);  // For whoever resumes the job from outside.
            jobs.pause(job);
        }
        return Watch::Snapshots;
    }

    [[nodiscard]] float progressBefore(int step) const {
        const StageSteps before = timeline->steps(stage, step - 1);
        return before.records.empty() ? 0 : before.records.front().progress;
    }
};

Replay::Replay(Session& session, const std::string& stage, Goal goal)
    : session_(session), gate_(new Gate{session.jobs(), session.timeline(), stage, goal}) {
    const std::scoped_lock lock(gate_->mutex);
    job_ = gate_->job =
        session.run({.targets = {stage}, .replay = true, .watch = [gate = gate_](const StepPlace& place) {
                         return gate->watch(place);
                     }});
}

Replay::~Replay() {
    session_.jobs().cancel(job_);
}

void Replay::aim(Goal goal) {
    const std::scoped_lock lock(gate_->mutex);
    gate_->goal = goal;
    gate_->arrival = -1;
    isUnderWay_ = true;
    session_.jobs().resume(job_);
}

Replay::Goal Replay::goal() const {
    const std::scoped_lock lock(gate_->mutex);
    return gate_->goal;
}

std::optional<int> Replay::takeArrival() {
    const std::scoped_lock lock(gate_->mutex);
    if (gate_->arrival < 0 || gate_->timeline->count(gate_->stage) <= gate_->arrival) return {};
    isUnderWay_ = false;
    return std::exchange(gate_->arrival, -1);
}

}  // namespace maquette
