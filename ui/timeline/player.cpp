#include "ui/timeline/player.h"

#include <QScopedValueRollback>

namespace maquette {
namespace {

/// Presses of a key that wait while the solver takes a step.
constexpr int kMostStepsOwed = 4;
constexpr double kUsualSeconds = 20;
/// Steps a second that the eye can follow. Before a tenth is done, the count of all steps is a poor guess.
constexpr double kSlowest = 1.25, kFastest = 15, kLeastDone = 0.1;

bool isOnOffer(const ShownSteps& steps, int step) {
    const int position = steps.positionOf(step);
    return position >= 0 && steps.stepAt(position) == step;
}

}  // namespace

Player::Player(Session& session) : session_(session) {
    connect(&clock_, &QTimer::timeout, this, [this] {
        if (view() == nullptr || isSeeking()) return;
        setClock();
        advance(Pace::SkipsGaps);
        changed();
    });
    for (const auto signal :
         {&Session::progressed, &Session::loaded, &Session::workspaceChanged, &Session::selectionChanged})
        connect(&session, signal, this, &Player::poll);
    // A held solver would keep whatever else the user asks for waiting.
    connect(&session, &Session::asked, this, [this] {
        if (isAsking_) return;
        pausesAfter_.clear();
        stop();
    });
}

void Player::setView(AlgorithmView* view) {
    if (view == view_ && view != nullptr) return;
    stop();
    view_ = view;
    changed();
}

AlgorithmView* Player::view() const {
    return session_.workspace() && view_ && view_->stage() == session_.selection().stage ? view_.data()
                                                                                         : nullptr;
}

const StageStatus& Player::status() const {
    return session_.workspace()->stage(view_->stage());
}

std::optional<JobInfo> Player::awaitedRun() const {
    if (view() == nullptr || replay_ || status().manifest) return {};
    return session_.activeRun();
}

bool Player::isPlaying() const {
    const std::optional<JobInfo> run = awaitedRun();
    return clock_.isActive() || (run && run->state != JobState::Paused) ||
           (isSeeking() && replay_->goal().step == Replay::Goal::end(0).step &&
            replay_->job().state != JobState::Paused);
}

bool Player::holdsSolver() const {
    const std::optional<JobInfo> job = replay_ ? replay_->job() : awaitedRun();
    return job && job->state == JobState::Paused && !isSeeking();
}

bool Player::hasMoreToCome() const {
    if (view() == nullptr || view_->showsOwnSteps()) return false;
    const std::vector<StepRecord>& records = view_->steps().all().records;
    if (replay_ || records.empty()) return true;
    return records.back().progress < 1 && (!status().manifest || cutShort_.contains(status().recipe));
}

void Player::play() {
    if (view() == nullptr) return;
    setClock();
    clock_.start();
    if (!isSeeking()) advance(Pace::SkipsGaps);
    changed();
}

void Player::pause() {
    clock_.stop();
    stepsOwed_ = 0;
    if (const std::optional<JobInfo> run = awaitedRun()) session_.jobs().pause(run->id);
    if (isSeeking()) replay_->aim({.photo = view_->focusPhoto()});
    changed();
}

void Player::setStepsPerSecond(double rate) {
    stepsPerSecond_ = rate;
    if (view() != nullptr) setClock();
}

void Player::setClock() {
    const ShownSteps& steps = view_->steps();
    const double done = hasMoreToCome() && steps.count() > 0 ? steps.all().records.back().progress : 1;
    const double fitting =
        std::clamp(steps.count() / std::max(done, kLeastDone) / kUsualSeconds, kSlowest, kFastest);
    clock_.setInterval(qRound(1000 / (stepsPerSecond_ > 0 ? stepsPerSecond_ : fitting)));
}

void Player::stepForward() {
    if (view() == nullptr) return;
    if (isPlaying()) return pause();
    if (isSeeking()) {
        stepsOwed_ = std::min(stepsOwed_ + 1, kMostStepsOwed);
        return session_.jobs().resume(replay_->job().id);
    }
    advance(Pace::Exact);
    changed();
}

void Player::advance(Pace pace) {
    const ShownSteps& steps = view_->steps();
    const std::optional<JobInfo> run = awaitedRun();
    const bool skipsGaps = run || (pace == Pace::SkipsGaps && steps.all().exact && steps.hasPictures());
    int next = view_->position() + 1;
    while (skipsGaps && next < steps.count() && steps.lacksPicture(next)) ++next;
    if (next < steps.count()) return reach(next);
    if (run) return stepRun(*run);
    if (view_->showsOwnSteps() && steps.count() == 0) return;
    // A pair's steps follow one another, so they are over once the solver has gone on to other work.
    if (view_->focusPair().x >= 0 && steps.count() > 0 &&
        steps.stepAt(steps.count() - 1) + 1 < int(steps.all().records.size()))
        return leave();
    if (hasMoreToCome())
        return seek({steps.all().exact ? int(steps.all().records.size()) : 0, 0, view_->focusPhoto()});
    if (steps.count() == 0 && !steps.all().exact) return seek({.photo = view_->focusPhoto()});
    leave();
}

void Player::stepRun(const JobInfo& run) {
    session_.selectStep(Selection::kNewest);
    run.state == JobState::Paused ? session_.jobs().step(run.id) : session_.jobs().pause(run.id);
}

void Player::stepBack() {
    if (view() == nullptr) return;
    if (isPlaying()) return pause();
    const ShownSteps& steps = view_->steps();
    const int position = view_->position(), before = position < 0 ? steps.count() - 1 : position - 1;
    if (before >= 0 && !isSeeking()) reach(awaitedRun() ? std::max(steps.pictureAt(before), 0) : before);
    changed();
}

void Player::toStart() {
    if (view() == nullptr) return;
    clock_.stop();
    if (view_->steps().count() > 0)
        reach(0);
    else if (!awaitedRun() && !view_->showsOwnSteps())
        seek({.photo = view_->focusPhoto()});
    changed();
}

void Player::toEnd() {
    if (view() == nullptr) return;
    clock_.stop();
    session_.selectStep(Selection::kNewest);
    if (const std::optional<JobInfo> run = awaitedRun()) {
        pausesAfter_ = view_->stage();
        session_.jobs().resume(run->id);
    } else if (replay_ || !status().manifest) {
        seek(Replay::Goal::end(view_->focusPhoto()));
    }
    changed();
}

void Player::leave() {
    stop();
    if (view() != nullptr) session_.selectStep(Selection::kNewest);
}

void Player::goTo(int position) {
    clock_.stop();
    const ShownSteps& steps = view_->steps();
    if (position < 0 || position >= steps.count()) return;
    const int pictured = steps.pictureAt(position);
    reach(steps.all().exact && steps.lacksPicture(position) && pictured >= 0 ? pictured : position);
    changed();
}

void Player::peekAt(int position) {
    clock_.stop();
    if (position >= 0 && position < view_->steps().count() && !isSeeking()) show(position);
}

void Player::goToStep(int step) {
    const StageSteps& all = view_->steps().all();
    const bool isThere = step < int(all.records.size()) && all.exact && all.records[step].snapshot;
    if (!isThere) return view_->showsOwnSteps() ? leave() : seek({step});
    if (const int photo = all.records[step].photo; photo >= 0) session_.selectPhotos(photo_ = photo);
    session_.selectStep(step);
}

void Player::runTo(float progress) {
    clock_.stop();
    if (!awaitedRun()) seek({int(view_->steps().all().records.size()), progress, view_->focusPhoto()});
    changed();
}

void Player::fillTimeline() {
    if (view() == nullptr || view_->showsOwnSteps() || awaitedRun()) return;
    const ShownSteps& steps = view_->steps();
    if (hasMoreToCome() || !steps.all().exact || !steps.hasPictures())
        seek(Replay::Goal::end(view_->focusPhoto()));
    changed();
}

void Player::show(int position) {
    const int step = view_->steps().stepAt(position), photo = view_->steps()[position].photo;
    session_.selectStep(step);
    if (photo >= 0) session_.selectPhotos(photo_ = photo);
}

/// Merged steps have no numbers that a replay shares, so those are found by their progress.
void Player::reach(int position) {
    const ShownSteps& steps = view_->steps();
    const int step = steps.stepAt(position);
    if (awaitedRun() || (steps.all().exact && !steps.lacksPicture(position))) {
        if (isSeeking()) replay_->aim({.photo = view_->focusPhoto()});
        return show(position);
    }
    const float progress = steps.all().exact || step == 0 ? 0 : steps.all().records[step - 1].progress;
    seek({step, progress, view_->focusPhoto()});
}

void Player::seek(Replay::Goal goal) {
    const std::string& stage = view_->stage();
    if (replay_ && !replay_->job().ended() && goal.step >= session_.timeline()->count(stage))
        return replay_->aim(goal);
    const bool overtakes = !replay_ && session_.activeRun() && status().manifest;
    const QScopedValueRollback asking(isAsking_, true);
    replay_.reset();
    replay_ = std::make_unique<Replay>(session_, stage, goal);
    cutShort_.insert(status().recipe);
    if (overtakes) session_.jobs().move(replay_->job().id, 0);
}

void Player::stop() {
    clock_.stop();
    stepsOwed_ = 0;
    replay_.reset();
    changed();
}

void Player::poll() {
    if (!pausesAfter_.empty()) {
        const std::optional<JobInfo> run = session_.activeRun();
        const StageStatus* stage = run ? findStage(*session_.workspace(), pausesAfter_) : nullptr;
        if (stage != nullptr && stage->manifest) session_.jobs().pause(run->id);
        if (stage == nullptr || stage->manifest) pausesAfter_.clear();
    }
    if (view() == nullptr) return changed();
    // The cursor belongs to the photo that it was moved to.
    if (std::exchange(photo_, session_.selection().photo) != photo_ && view_->focusPhoto() >= 0 &&
        !awaitedRun())
        leave();
    if (!replay_) return changed();

    const JobInfo job = replay_->job();
    const std::optional<int> arrival = replay_->takeArrival();
    if (job.state == JobState::Done) cutShort_.erase(status().recipe);
    if (job.ended() && !arrival && isSeeking()) return leave();
    if (job.ended()) replay_.reset();
    if (arrival && view_->focusPair().x >= 0 && !isOnOffer(view_->steps(), *arrival)) {
        // The solver is before the pair's steps, or past them.
        if (!replay_ || view_->steps().count() > 0) return leave();
        replay_->aim({*arrival + 1});
    } else if (arrival) {
        const int photo = session_.timeline()->steps(view_->stage(), *arrival).records.at(0).photo;
        if (photo >= 0) session_.selectPhotos(photo_ = photo);
        session_.selectStep(*arrival);
        if (stepsOwed_ > 0) --stepsOwed_, advance(Pace::Exact);
    }
    changed();
}

void Player::changed() const {
    if (onChanged) onChanged();
}

}  // namespace maquette
