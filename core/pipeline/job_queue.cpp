#include "core/pipeline/job_queue.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/stopwatch.h"

namespace maquette {
namespace {

constexpr int kUnlimited = -1;
constexpr int kEndedUrgentJobsListed = 16;

}  // namespace

// Each job has a thread, so that its work reads as plain code, but only the holder of the turn runs.
struct JobQueue::State {
    std::function<void(const JobInfo&)> onChange;
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::shared_ptr<Slot>> slots;
    const Slot* turn = nullptr;
    JobId lastId = 0;

    const Slot* next() const;
    std::vector<std::shared_ptr<Slot>>::iterator find(JobId id);
    void allowSteps(JobId id, int steps);
    std::vector<std::shared_ptr<Slot>> takeOldUrgentJobs();
};

struct JobQueue::Slot final : JobControl {
    Slot(State& owner, Job submitted) : queue(owner), job(std::move(submitted)) {}
    ~Slot() override {
        if (thread.joinable()) thread.join();
    }

    void checkpoint() override {
        std::unique_lock lock(queue.mutex);
        info.seconds += queue.turn == this ? stopwatch.seconds() : 0;
        while (!cancelled && (queue.next() != this || (queue.turn != this && queue.turn != nullptr))) {
            if (queue.turn == this) {
                queue.turn = nullptr;
                queue.changed.notify_all();
            }
            const JobState parked = stepsLeft == 0 ? JobState::Paused : JobState::Waiting;
            if (info.state != parked)
                enter(parked, lock);
            else
                queue.changed.wait(lock);
        }
        stopwatch = {};
        if (cancelled) throw Cancelled();
        queue.turn = this;
        if (info.state != JobState::Running) enter(JobState::Running, lock);
    }

    void countStep() override {
        const std::scoped_lock lock(queue.mutex);
        if (stepsLeft > 0) --stepsLeft;
    }

    bool stepping() const override {
        const std::scoped_lock lock(queue.mutex);
        return stepsLeft != kUnlimited;
    }

    void pause() override { queue.allowSteps(info.id, 0); }

    void report(const std::string& activity, float progress) override {
        const std::scoped_lock lock(queue.mutex);
        info.activity = activity;
        info.progress = progress;
        constexpr float kTellingProgress = 0.02f;  // Before that, the start-up would set the pace.
        info.secondsLeft =
            progress > kTellingProgress && info.seconds > 1 ? info.seconds * (1 - progress) / progress : -1;
    }

    void run() {
        JobState end = JobState::Done;
        std::optional<ErrorInfo> error;
        try {
            checkpoint();
            job.work(*this);
        } catch (const Cancelled&) {
            end = JobState::Cancelled;
        } catch (...) {
            end = JobState::Failed;
            error = currentError();
        }
        job.work = {};
        std::unique_lock lock(queue.mutex);
        if (queue.turn == this) {
            queue.turn = nullptr;
            info.seconds += stopwatch.seconds();
        }
        info.error = error;
        if (end == JobState::Done) info.progress = 1;
        enter(end, lock);
    }

    /// Tells the listener without the lock, so that it may call the queue.
    void enter(JobState state, std::unique_lock<std::mutex>& lock) {
        info.state = state;
        const JobInfo copy = info;
        lock.unlock();
        queue.changed.notify_all();
        if (queue.onChange) queue.onChange(copy);
        lock.lock();
    }

    State& queue;
    Job job;
    JobInfo info;
    int stepsLeft = kUnlimited;
    bool cancelled = false;
    Stopwatch stopwatch;
    std::thread thread;
};

/// A paused job holds back the ordinary ones behind it, which may need its results, but no urgent one.
const JobQueue::Slot* JobQueue::State::next() const {
    const Slot* ordinary = nullptr;
    for (const auto& slot : slots) {
        if (slot->info.ended() || slot->cancelled) continue;
        if (slot->job.urgent && slot->stepsLeft != 0) return slot.get();
        if (!slot->job.urgent && ordinary == nullptr) ordinary = slot.get();
    }
    return ordinary != nullptr && ordinary->stepsLeft != 0 ? ordinary : nullptr;
}

std::vector<std::shared_ptr<JobQueue::Slot>>::iterator JobQueue::State::find(JobId id) {
    return std::find_if(slots.begin(), slots.end(), [id](const auto& slot) { return slot->info.id == id; });
}

void JobQueue::State::allowSteps(JobId id, int steps) {
    const std::scoped_lock lock(mutex);
    if (const auto slot = find(id); slot != slots.end())
        (*slot)->stepsLeft = steps > 0 ? std::max((*slot)->stepsLeft, 0) + steps : steps;
    changed.notify_all();
}

std::vector<std::shared_ptr<JobQueue::Slot>> JobQueue::State::takeOldUrgentJobs() {
    std::vector<std::shared_ptr<Slot>> old;
    int ended = 0;
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
        const bool isOver = (*slot)->job.urgent && (*slot)->info.ended() &&
                            (*slot)->thread.get_id() != std::this_thread::get_id();
        if (isOver && ++ended > kEndedUrgentJobsListed) old.push_back(std::move(*slot));
    }
    std::erase(slots, nullptr);
    return old;
}

JobQueue::JobQueue(std::function<void(const JobInfo&)> onChange)
    : state_(new State{.onChange = std::move(onChange)}) {}

JobQueue::~JobQueue() {
    std::unique_lock lock(state_->mutex);
    while (!state_->slots.empty()) {  // A job may submit another as it ends.
        for (const auto& slot : state_->slots) slot->cancelled = true;
        auto ending = std::exchange(state_->slots, {});
        lock.unlock();
        state_->changed.notify_all();
        ending.clear();
        lock.lock();
    }
}

JobId JobQueue::submit(Job job) {
    const auto slot = std::make_shared<Slot>(*state_, std::move(job));
    std::vector<std::shared_ptr<Slot>> old;  // Their threads are joined after the lock is released.
    const std::scoped_lock lock(state_->mutex);
    old = state_->takeOldUrgentJobs();
    for (const auto& other : state_->slots)
        if (!slot->job.replaceKey.empty() && other->job.replaceKey == slot->job.replaceKey)
            other->cancelled = true;
    slot->info = {.id = ++state_->lastId, .title = slot->job.title, .urgent = slot->job.urgent};
    slot->thread = std::thread(&Slot::run, slot.get());
    state_->slots.push_back(slot);
    state_->changed.notify_all();
    return slot->info.id;
}

void JobQueue::pause(JobId id) {
    state_->allowSteps(id, 0);
}

void JobQueue::resume(JobId id) {
    state_->allowSteps(id, kUnlimited);
}

void JobQueue::step(JobId id, int steps) {
    state_->allowSteps(id, steps);
}

void JobQueue::cancel(JobId id) {
    const std::scoped_lock lock(state_->mutex);
    if (const auto slot = state_->find(id); slot != state_->slots.end()) (*slot)->cancelled = true;
    state_->changed.notify_all();
}

void JobQueue::move(JobId id, int position) {
    const std::scoped_lock lock(state_->mutex);
    auto& slots = state_->slots;
    const auto from = state_->find(id);
    if (from == slots.end()) return;
    const std::shared_ptr<Slot> slot = *from;
    slots.erase(from);
    slots.insert(slots.begin() + std::clamp(position, 0, int(slots.size())), slot);
    state_->changed.notify_all();
}

std::vector<JobInfo> JobQueue::jobs() const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<JobInfo> infos;
    for (const auto& slot : state_->slots) infos.push_back(slot->info);
    return infos;
}

JobInfo JobQueue::info(JobId id) const {
    return wait(id, 0);
}

JobInfo JobQueue::wait(JobId id, double seconds) const {
    std::unique_lock lock(state_->mutex);
    JobInfo latest;
    state_->changed.wait_for(lock, std::chrono::duration<double>(seconds), [&] {
        const auto slot = state_->find(id);
        latest = slot != state_->slots.end() ? (*slot)->info : JobInfo{.id = id, .state = JobState::Done};
        return latest.ended();
    });
    return latest;
}

ErrorInfo currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error.info();
    } catch (const std::bad_alloc&) {
        return {"memory", "Maquette", "the memory is full",
                "Close other programs or lower --quality; finished results are kept.", Fault::Job};
    } catch (const std::exception& error) {
        return {"internal", "Maquette", error.what(), "This may be a bug; please report it.", Fault::Job};
    }
}

}  // namespace maquette
