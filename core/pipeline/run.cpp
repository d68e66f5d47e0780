#include "core/pipeline/run.h"

#include "core/base/platform/process.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/mending.h"
#include "core/pipeline/timeline.h"
#include "core/project/input_contents.h"
#include "core/project/lease.h"

namespace maquette {
namespace {

constexpr auto kForget = ResultStore::Retain::Forget;

template <class T>
void putRecord(ResultStore& store, const std::string& name, T value) {
    store.put(name, std::make_shared<const T>(std::move(value)), kForget);
}

std::size_t photoCountOf(const Workspace& workspace, const Node& node) {
    return node.capture == kNone ? workspace.photos().size()
                                 : workspace.rosterOf(Link{node.capture, kInputs.name}).size();
}

void requireEnoughPhotos(const Workspace& workspace, const Node& node) {
    const std::size_t count = photoCountOf(workspace, node);
    if (node.isSkipped || int(count) >= node.stage.fewestPhotos) return;
    throw Error(
        {.code = "too_few_photos",
         .subject = "The capture",
         .cause = "it has " + counted(count, "usable photo") + ", and a reconstruction needs at least two",
         .remedy = "Add overlapping photos, taken from different places."});
}

void requireFiles(const Workspace& workspace, const Node& node) {
    std::vector<std::string> missing;
    for (const Link& link : node.links)
        for (const int photo : link.opensFiles ? workspace.rosterOf(link) : Roster())
            if (std::error_code ignored; !std::filesystem::exists(workspace.photos()[photo].path, ignored))
                missing.push_back(workspace.photos()[photo].name);
    if (!missing.empty() && !node.stage.goesOnWithoutFiles) refuseMissing(missing);
}

void saveSteps(const Workspace& workspace, const StageStatus& status, const RunRequest& request) {
    StageSteps steps = request.timeline->steps(status.name);
    std::map<int, int> numbers{{-1, -1}};
    for (int number = 0; number < int(steps.photos.size()); ++number) numbers[steps.photos[number]] = number;
    for (StepRecord& record : steps.records) {
        if (!request.record) record.snapshot.reset();
        record.photo = numbers[record.photo];
        record.otherPhoto = numbers[record.otherPhoto];
    }
    putRecord(workspace.store(), status.key + kStepsSuffix, std::move(steps));
}

/// Lets a later release, whose keys differ, find the result by its recipe.
void noteAnswer(ResultStore& store, const StageStatus& status) {
    if (!isUpToDate(status)) return;
    const auto known = store.get<std::string>(status.recipe + kAnswerSuffix, kForget);
    if (!known || *known != status.key) putRecord(store, status.recipe + kAnswerSuffix, status.key);
}

/// Leaves word of the failure for `status`, if the disk allows it.
void noteFailure(ResultStore& store, const std::string& attemptName, const ErrorInfo& error) {
    try {
        putRecord(store, attemptName, Attempt{processName(), error.code, Error(error).what()});
        store.flush();
    } catch (const Error&) {
        store.remove(attemptName);
    }
}

/// Null if the rest is up to other shards.
std::shared_ptr<const Manifest> compute(ResultStore& store, const StageStatus& status,
                                        StageContext& context) {
    const std::string attemptName = status.key + kAttemptSuffix;
    putRecord(store, attemptName, Attempt{processName()});
    try {
        const Stopwatch stopwatch;
        const double parkedBefore = context.secondsParked();
        status.stage->run(context);
        Manifest manifest = context.takeManifest();
        manifest.seconds = stopwatch.seconds() - (context.secondsParked() - parkedBefore);
        putRecord(store, status.key + kManifestSuffix, manifest);
        return std::make_shared<const Manifest>(std::move(manifest));
    } catch (const AwaitsShards&) {
        store.remove(attemptName);
        return nullptr;
    } catch (const Cancelled&) {
        store.remove(attemptName);
        throw;
    } catch (...) {
        noteFailure(store, attemptName, currentError());
        throw;
    }
}

class Runner {
public:
    Runner(Workspace& workspace, RunRequest request, JobControl& control)
        : workspace_(workspace),
          request_(std::move(request)),
          control_(control),
          order_(workspace.graph().leadingTo(request_.targets)),
          photos_(photoBudget()),
          leads_(request_.shard.index == 0) {
        if (!request_.timeline) request_.timeline = std::make_shared<Timeline>();
    }
    Runner(const Runner&) = delete;
    ~Runner() { workspace_.store().emptyShelf(); }

    void run() {
        ResultStore& store = workspace_.store();
        for (const int index : order_) requireEnoughPhotos(workspace_, workspace_.graph().nodes[index]);
        std::vector<std::string> finished;
        for (const int index : order_) {
            const StageStatus& status = workspace_.everyStage()[index];
            if (isDue(index) && !runStage(index)) break;
            noteAnswer(store, status);
            if (status.manifest) finished.push_back(status.key);
            if (request_.onStage) request_.onStage(workspace_, status);
        }
        for (const StageStatus& status : workspace_.everyStage()) noteAnswer(store, status);
        store.flush();
        for (const std::string& key : finished) store.remove(key + kAttemptSuffix);
    }

private:
    /// Nothing is worth keeping if only one stage opens files.
    [[nodiscard]] std::size_t photoBudget() const {
        const auto opensFiles = [this](int index) {
            return std::ranges::any_of(workspace_.graph().nodes[index].links, &Link::opensFiles);
        };
        return std::ranges::count_if(order_, opensFiles) > 1 ? request_.budget.hostBytesForPhotos() : 0;
    }

    [[nodiscard]] bool isDue(int index) const {
        const Node& node = workspace_.graph().nodes[index];
        return !node.isSkipped &&
               (!isUpToDate(workspace_.everyStage()[index]) || (request_.replay && request_.names(node)));
    }

    /// The stage's share of what is left to do, which is known anew before each stage.
    [[nodiscard]] float shareOf(int index) const {
        float left = 0;
        for (const int later : order_)
            if (later >= index && isDue(later)) left += workspace_.everyStage()[later].stage->effort;
        return workspace_.everyStage()[index].stage->effort / left;
    }

    /// False if it is left to other shards.
    bool runStage(int index) {
        const StageStatus& status = workspace_.everyStage()[index];
        if (!leads_ && shardRounds(workspace_, index) == 0) return false;
        requireFiles(workspace_, workspace_.graph().nodes[index]);
        const float from = std::exchange(progress_, progress_ + (1 - progress_) * shareOf(index));
        request_.timeline->replace(status.name, {});
        StageContext context(workspace_, index, {request_, control_, photos_, from, progress_});
        context.checkpoint(0);
        if (isUpToDate(status)) {
            status.stage->run(context);
            if (request_.record) saveSteps(workspace_, status, request_);
            return true;
        }
        std::shared_ptr<const Manifest> manifest = compute(workspace_.store(), status, context);
        leads_ = manifest != nullptr;
        if (!manifest) return false;
        workspace_.finish(index, std::move(manifest));
        saveSteps(workspace_, status, request_);
        if (std::ranges::count(status.stage->edits, &savedEdits<Mend>) > 0) dropOldMendedState(workspace_);
        return true;
    }

    Workspace& workspace_;
    RunRequest request_;
    JobControl& control_;
    std::vector<int> order_;
    PhotoService photos_;
    bool leads_;
    float progress_ = 0;
};

}  // namespace

Workspace runProject(const Project& project, const std::shared_ptr<ResultStore>& store,
                     const RunRequest& request, JobControl& control) {
    if (request.shard.count > 1) return runShard(project, store, request, control);
    const Lease lease(project.folder, Lease::Purpose::Use);
    Workspace workspace(project, store, ResultStore::Check::Contents);
    Runner(workspace, request, control).run();
    return workspace;
}

Workspace runProject(Workspace workspace, const RunRequest& request, JobControl& control) {
    const Lease lease(workspace.project().folder, Lease::Purpose::Use);
    Runner(workspace, request, control).run();
    return workspace;
}

Workspace runShard(const Project& project, const std::shared_ptr<ResultStore>& store,
                   const RunRequest& request, JobControl& control) {
    const Lease lease(project.folder, Lease::Purpose::Use);
    const Workspace trusted(project, store);
    RunRequest mending{.budget = request.budget};
    for (const int index : trusted.graph().leadingTo(request.targets))
        if (isUpToDate(trusted.everyStage()[index]))
            mending.targets.push_back(trusted.everyStage()[index].name);
    try {
        return runProject(trusted, request, control);
    } catch (const Error& error) {
        if (error.info().code != "damaged_result" || mending.targets.empty()) throw;
    }
    // The damaged unit may be another shard's, which has no reason to look at it again.
    runProject(project, store, mending, control);
    return runProject(Workspace(project, store), request, control);
}

int shardRounds(const Workspace& workspace, int stage) {
    const Node& node = workspace.graph().nodes[stage];
    // A branch counts the stage's steps from its start, which only one process can do.
    const bool hasUnits = node.stage.scope == Scope::Photo || node.stage.scope == Scope::Tile;
    if (!hasUnits || branchChangesOf(workspace, stage)) return 0;
    return node.stage.rounds(photoCountOf(workspace, node), node.settings);
}

std::shared_ptr<const StageSteps> savedSteps(const Workspace& workspace, const StageStatus& status) {
    const auto saved = status.manifest
                           ? workspace.store().get<StageSteps>(status.manifest->key + kStepsSuffix, kForget)
                           : nullptr;
    if (!saved) return nullptr;
    const auto steps = std::make_shared<StageSteps>(*saved);
    steps->photos = *workspace.rosterOf(status.manifest->photos);
    for (StepRecord& record : steps->records) {
        record.photo = photoIn(steps->photos, record.photo);
        record.otherPhoto = photoIn(steps->photos, record.otherPhoto);
    }
    return steps;
}

std::function<Watch(const StepPlace&)> glimpses(double intervalSeconds) {
    return [intervalSeconds, sinceLast = Stopwatch()](const StepPlace&) mutable {
        if (sinceLast.seconds() < intervalSeconds) return Watch::None;
        sinceLast = {};
        return Watch::Snapshots;
    };
}

}  // namespace maquette
