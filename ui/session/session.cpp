#include "ui/session/session.h"

#include <QPointer>

#include "core/base/text.h"
#include "core/pipeline/kept_cameras.h"
#include "core/project/project_file.h"
#include "ui/session/titles.h"
#include "ui/text.h"

namespace maquette {
namespace {

constexpr int kTickMs = 33;
/// Between the snapshots of a run at full speed, which each take time from its solver.
constexpr double kGlimpseSecondsOnGpu = 0.05, kGlimpseSecondsOnCpu = 0.7;

std::string furthestFinished(const Workspace& workspace) {
    std::string name = workspace.stages().front().name;
    for (const StageStatus& status : workspace.everyStage())
        // A stage that completes another may have had nothing to do.
        if (status.manifest && (status.stage->splitFrom.empty() || status.manifest->stepCount > 0))
            name = status.name;
    return name;
}

/// A photo that could not be read may be there now.
bool hasFoundInputs(const Workspace& before, const Workspace& now) {
    const auto missingIn = [](const Workspace& workspace) {
        const std::vector<Warning> warnings = workspace.warnings();
        const auto found = std::ranges::find(warnings, "missing_input", &Warning::code);
        return found == warnings.end() ? "" : found->message;
    };
    return !missingIn(before).empty() && missingIn(before) != missingIn(now);
}

bool haveSameStages(const Workspace& a, const Workspace& b) {
    return kindOf(a.captures()) == kindOf(b.captures()) &&
           std::ranges::equal(a.everyStage(), b.everyStage(), {}, &StageStatus::name, &StageStatus::name);
}

}  // namespace

Session::Session(Backend& backend, Transfer& transfer)
    : backend_(backend),
      transfer_(transfer),
      timeline_(std::make_shared<Timeline>()),
      photos_([this] { emit loaded(); }),
      results_([this] { emit loaded(); }, [this](const ErrorInfo& error) { tell(error); }),
      editor_(1, [this](const ErrorInfo& error) { tell(error); }),
      jobs_(std::make_unique<JobQueue>([this](const JobInfo& job) {
          QMetaObject::invokeMethod(
              this, [this, job] { jobChanged(job); }, Qt::QueuedConnection);
      })) {
    ticker_.setInterval(kTickMs);
    connect(&ticker_, &QTimer::timeout, this, &Session::tick);
}

Session::~Session() {
    jobs_.reset();
}

void Session::open(std::function<Project()> load, Reply onOpen) {
    editor_.start([this, load = std::move(load), onOpen = std::move(onOpen)]() -> Reply {
        const Project project = load();
        const auto store = std::make_shared<ResultStore>(project.folder, backend_);
        return [this, store, onOpen, workspace = std::make_shared<const Workspace>(project, store)] {
            close();
            store_ = store;
            selection_ = {.stage = furthestFinished(*workspace)};
            workspace_ = workspace;
            emit opened();
            emit stagesChanged();
            workspace_.reset();
            adopt(workspace);
            emit selectionChanged();
            if (onOpen) onOpen();
        };
    });
}

void Session::close() {
    if (!workspace_) return;
    for (const JobInfo& job : jobs_->jobs()) jobs_->cancel(job.id);
    editor_.forget();
    runs_.clear();
    newestWithKey_.clear();
    photos_.clear();
    results_.setWorkspace(nullptr, {});
    timeline_ = std::make_shared<Timeline>();
    workspace_.reset();
    store_.reset();
    viewpoint.reset();
    selection_ = {};
    listed_.clear();
    emit opened();
    emit stagesChanged();
    emit listChanged();
}

void Session::edit(Change change, Reply onSaved) {
    if (!workspace_) return;
    if (change) emit asked();
    editor_.start([=, this, store = store_, folder = workspace_->project().folder]() -> Reply {
        const Project project = change ? updateSteadily(folder, change, store) : loadProject(folder);
        return [this, onSaved, workspace = std::make_shared<const Workspace>(project, store)] {
            adopt(workspace);
            if (onSaved) onSaved();
        };
    });
}

void Session::undo() {
    edit([](Project& project, const Workspace&) { project.undo(); },
         [this] {
             const Project& project = workspace_->project();
             tell(Severity::Note, "Undone: " + editTitle(project.edits[project.editsApplied]) + '.');
         });
}

void Session::redo() {
    edit([](Project& project, const Workspace&) { project.redo(); },
         [this] {
             const Project& project = workspace_->project();
             tell(Severity::Note, "Redone: " + editTitle(project.edits[project.editsApplied - 1]) + '.');
         });
}

void Session::reload() {
    edit({});
}

void Session::adopt(std::shared_ptr<const Workspace> workspace) {
    const std::shared_ptr<const Workspace> previous = std::exchange(workspace_, std::move(workspace));
    const bool hasOtherStages = previous && !haveSameStages(*previous, *workspace_);
    if (hasOtherStages) {
        if (findStage(*workspace_, selection_.stage) == nullptr)
            selection_ = {.stage = furthestFinished(*workspace_)};
        viewpoint.reset();
        listed_.clear();
        emit stagesChanged();
    }
    relist();
    results_.setWorkspace(workspace_, selection_.stage);
    syncTimeline(previous.get());
    if (previous) restartObsoleteRuns(*previous);
    if (previous && hasFoundInputs(*previous, *workspace_)) {
        photos_.clear();
        emit loaded();
    }
    const std::vector<Warning> known = previous ? previous->warnings() : std::vector<Warning>();
    for (const Warning& warning : workspace_->warnings())
        if (std::find(known.begin(), known.end(), warning) == known.end()) warn(warning);
    if (!workspace_->audit().empty() &&
        (!previous || previous->audit().empty() || previous->isSound() != workspace_->isSound()))
        tell(workspace_->isSound() ? Severity::Note : Severity::Warning,
             toQt(verdictOf(*workspace_)) +
                 (workspace_->isSound() ? "" : " Click a warning to see its photos."));
    emit workspaceChanged();
    if (hasOtherStages) emit selectionChanged();
}

/// A stage that has been listed stays so while the project is open.
void Session::relist() {
    std::set<std::string> wanted(listed_.begin(), listed_.end());
    wanted.insert(selection_.stage);
    for (const StageStatus& status : workspace_->listedStages()) wanted.insert(status.name);
    std::vector<std::string> listed;
    for (const StageStatus& status : workspace_->everyStage())
        if (wanted.contains(status.name)) listed.push_back(status.name);
    if (listed == listed_) return;
    listed_ = std::move(listed);
    emit listChanged();
}

/// Steps belong to a recipe. A changed one gets a new timeline, since a cancelled run may still write a step.
void Session::syncTimeline(const Workspace* previous) {
    const auto isNew = [&](const StageStatus& status) {
        const StageStatus* before = previous != nullptr ? findStage(*previous, status.name) : nullptr;
        return before == nullptr || before->recipe != status.recipe;
    };
    const std::vector<StageStatus>& stages = workspace_->everyStage();
    if (std::ranges::any_of(stages, isNew)) {
        const auto old = std::exchange(timeline_, std::make_shared<Timeline>());
        for (const StageStatus& status : stages)
            if (!isNew(status)) timeline_->replace(status.name, old->steps(status.name));
    }
    for (const StageStatus& status : stages) {
        const std::string& name = status.name;
        if (isNew(status) && name == selection_.stage) selection_.step = Selection::kNewest;
        if (!status.manifest || !(isNew(status) || !previous->stage(name).manifest) ||
            timeline_->count(name) > 0)
            continue;
        editor_.start([this, name, recipe = status.recipe, current = workspace_]() -> Reply {
            const auto steps = savedSteps(*current, current->stage(name));
            backend_.synchronize();
            return [this, name, recipe, steps] {
                const StageStatus* now = findStage(*workspace_, name);
                const bool isWanted = now != nullptr && now->recipe == recipe && runningStage() != name;
                if (!steps || !isWanted || timeline_->count(name) > 0) return;
                timeline_->replace(name, *steps);
                emit loaded();
            };
        });
    }
}

void Session::restartObsoleteRuns(const Workspace& previous) {
    const auto isObsolete = [&](const RunRequest& request) {
        if (previous.stages().back().recipe != workspace_->stages().back().recipe) return true;
        return std::ranges::any_of(request.targets, [&](const std::string& target) {
            const StageStatus *before = findStage(previous, target), *now = findStage(*workspace_, target);
            return before != nullptr && (now == nullptr || before->recipe != now->recipe);
        });
    };
    for (const auto& [id, request] : std::map(runs_)) {
        if (!isObsolete(request)) continue;
        runs_.erase(id);
        const JobInfo job = jobs_->info(id);
        jobs_->cancel(id);
        if (!request.replay && !job.ended() && job.state != JobState::Paused) run(request);
    }
}

JobId Session::run(RunRequest request) {
    require(workspace_ != nullptr, "a project is open to run");
    emit asked();
    RunRequest full = request;
    full.timeline = timeline_;
    if (!full.watch && !full.replay)
        full.watch =
            glimpses(backend_.kind() == BackendKind::Cuda ? kGlimpseSecondsOnGpu : kGlimpseSecondsOnCpu);
    full.onStage = [this](const Workspace&, const StageStatus& status) {
        if (status.computedNow) QMetaObject::invokeMethod(this, [this] { reload(); });
    };
    const std::string targets = joined(request.targets, ", ");
    const std::string title = request.replay    ? "Replay " + targets
                              : targets.empty() ? "Reconstruct"
                                                : "Run to " + targets;
    const JobId id =
        jobs_->submit({.title = title,
                       .work = [project = workspace_->project(), store = store_, full](JobControl& control) {
                           static_cast<void>(runProject(project, store, full, control));
                       }});
    runs_[id] = std::move(request);
    ticker_.start();
    return id;
}

void Session::cancelRuns() {
    for (const auto& [id, request] : runs_) jobs_->cancel(id);
}

std::optional<JobInfo> Session::activeRun() const {
    for (const JobInfo& job : jobs_->jobs())
        if (runs_.contains(job.id) && !job.ended()) return job;
    return {};
}

std::string Session::runningStage() const {
    const std::optional<JobInfo> job = activeRun();
    return job ? job->activity : "";
}

bool Session::isRunning() const {
    const std::optional<JobInfo> job = activeRun();
    return job && job->state != JobState::Paused;
}

bool Session::isPaused() const {
    const std::optional<JobInfo> job = activeRun();
    return job && job->state == JobState::Paused;
}

JobId Session::submit(Job job, QObject* receiver, std::function<Reply(JobControl&)> work) {
    const auto id = std::make_shared<JobId>();
    const std::string key = job.replaceKey;
    job.work = [this, id, key, work = std::move(work), alive = QPointer(receiver)](JobControl& control) {
        const Reply reply = work(control);
        backend_.synchronize();
        control.checkpoint();
        QMetaObject::invokeMethod(this, [=, this] {
            if (reply && alive && (key.empty() || newestWithKey_[key] == *id)) reply();
        });
    };
    ticker_.start();
    return newestWithKey_[key] = *id = jobs_->submit(std::move(job));
}

bool Session::isBusy() const {
    return ticker_.isActive() || editor_.isBusy() || results_.isBusy() || photos_.isBusy();
}

void Session::jobChanged(const JobInfo& job) {
    if (job.error) tell(*job.error);
    if (job.ended() && runs_.contains(job.id)) runEnded(job);
    ticker_.start();
    emit progressed();
}

void Session::runEnded(const JobInfo& job) {
    const RunRequest request = runs_.extract(job.id).mapped();
    if (job.state == JobState::Done && !request.replay)
        tell(Severity::Note, toQt(job.title) + " finished in " + durationText(job.seconds) + ".");
    if (job.state == JobState::Cancelled && !request.replay)
        tell(Severity::Note, toQt(job.title) + " was cancelled. Finished results are kept.");
    const bool goesToResult = isFollowing_ && runs_.empty() && job.state == JobState::Done;
    isFollowing_ = isFollowing_ && !runs_.empty();
    edit({}, [this, goesToResult, targets = request.targets] {
        if (!goesToResult) return;
        const bool hasTarget = !targets.empty() && findStage(*workspace_, targets.back()) != nullptr;
        selectStage(hasTarget ? targets.back() : furthestFinished(*workspace_));
    });
}

/// Progress has no signal of its own, so it is polled until no job can move.
void Session::tick() {
    bool isMoving = false, isHeldBack = false;
    for (const JobInfo& job : jobs_->jobs()) {
        isHeldBack |= job.state == JobState::Paused && !job.urgent;
        isMoving |=
            job.state == JobState::Running || (job.state == JobState::Waiting && (job.urgent || !isHeldBack));
        isMoving |= job.ended() && runs_.contains(job.id);
    }
    if (!isMoving) ticker_.stop();
    if (const std::string stage = runningStage();
        isFollowing_ && stage != selection_.stage && workspace_ && findStage(*workspace_, stage) != nullptr)
        select(selectionIn(stage));
    emit progressed();
}

void Session::select(const Selection& selection) {
    const Selection before = std::exchange(selection_, selection);
    if (workspace_ && before.stage != selection.stage) {
        results_.setWorkspace(workspace_, selection.stage);
        relist();
    }
    if (before != selection) emit selectionChanged();
}

void Session::selectStage(const std::string& stage) {
    if (stage == selection_.stage) return;
    isFollowing_ = stage == runningStage();
    select(selectionIn(stage));
}

/// A capture's stages can show only its own photos.
Selection Session::selectionIn(const std::string& stage) const {
    Selection selection{stage, Selection::kNewest, selection_.photo, selection_.otherPhoto};
    if (!workspace_ || frameOf(*workspace_, stage) == kNone) return selection;
    const Roster& own = workspace_->resultsAt(stage).rosterOf(kInputs);
    if (numberIn(own, selection.photo) < 0) selection.photo = maxOf(photoIn(own, 0), 0);
    if (numberIn(own, selection.otherPhoto) < 0) selection.otherPhoto = maxOf(photoIn(own, 1), 0);
    return selection;
}

void Session::selectStep(int step) {
    if (step != Selection::kNewest) isFollowing_ = false;
    select({selection_.stage, step, selection_.photo, selection_.otherPhoto});
}

void Session::selectPhotos(int photo, int otherPhoto) {
    select({selection_.stage, selection_.step, photo < 0 ? selection_.photo : photo,
            otherPhoto < 0 ? selection_.otherPhoto : otherPhoto});
}

void Session::follow() {
    selectStep(Selection::kNewest);
    isFollowing_ = true;
}

StepRecord Session::shownStep() const {
    const StageStatus* status = workspace_ ? findStage(*workspace_, selection_.stage) : nullptr;
    if (status == nullptr) return {};
    if (selection_.step != Selection::kNewest)
        return timeline_->snapshotAt(selection_.stage, selection_.step);
    if (status->manifest && runningStage() != selection_.stage) return {};
    return timeline_->snapshotAt(selection_.stage, std::numeric_limits<int>::max());
}

void Session::tell(const ErrorInfo& error) {
    tell(Severity::Error, Error(error).what());
    emit failed(error);
}

void Session::warn(const Warning& warning) {
    tell(Severity::Warning, toQt(warning.message));
}

}  // namespace maquette
