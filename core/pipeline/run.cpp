#include "core/pipeline/run.h"

#include "core/base/listing.h"
#include "core/base/platform/process.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/timeline.h"

namespace maquette {
namespace {

template <class T>
void putRecord(ResultStore& store, const std::string& name, T value) {
    store.put(name, std::make_shared<const T>(std::move(value)), ResultStore::Retain::Forget);
}

void requireEnoughPhotos(const Workspace& workspace, int lastStage) {
    if (workspace.project().kind != "photos" || workspace.photos().size() >= (lastStage == 0 ? 1U : 2U))
        return;
    throw Error({.code = "too_few_photos",
                 .subject = "The capture",
                 .cause = "it has " + counted(workspace.photos().size(), "usable photo") +
                          ", and a reconstruction needs at least two",
                 .remedy = "Add overlapping photos, taken from different places."});
}

/// Left out as unreadable, a photo would stay out of the stored result when it is back.
void requirePhotosPresent(const Workspace& workspace) {
    std::vector<std::string> missing;
    for (const Photo& photo : workspace.photos())
        if (std::error_code ignored; !std::filesystem::exists(photo.path, ignored))
            missing.push_back(photo.name);
    if (missing.empty() || workspace.project().kind != "photos") return;
    throw Error({.code = "missing_input",
                 .subject = someOf(missing),
                 .cause = "the file is no longer where it was",
                 .remedy = "Find it with \"maquette relink PROJECT FOLDER\", or disable it."});
}

void saveSteps(const Workspace& workspace, const StageStatus& status, const RunRequest& request) {
    StageSteps steps = request.timeline->steps(status.stage->name);
    for (StepRecord& record : steps.records)
        if (!request.record) record.snapshot.reset();
    putRecord(workspace.store(), status.key + kStepsSuffix, std::move(steps));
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

std::shared_ptr<const Manifest> compute(const Workspace& workspace, const StageStatus& status,
                                        StageContext& context) {
    ResultStore& store = workspace.store();
    const std::string attemptName = status.key + kAttemptSuffix;
    putRecord(store, attemptName, Attempt{processName()});
    try {
        const Stopwatch stopwatch;
        status.stage->run(context);
        Manifest manifest = context.takeManifest();
        manifest.seconds = stopwatch.seconds() - context.secondsParked();
        putRecord(store, status.key + kManifestSuffix, manifest);
        return std::make_shared<const Manifest>(std::move(manifest));
    } catch (const Cancelled&) {
        store.remove(attemptName);
        throw;
    } catch (...) {
        noteFailure(store, attemptName, currentError());
        throw;
    }
}

/// The stage's share of what is left to do, which is known anew before each stage.
float shareOf(const Workspace& workspace, int index, int last) {
    float left = 0;
    for (int later = index; later <= last; ++later)
        if (workspace.stages()[later].state != StageState::Skipped)
            left += workspace.stages()[later].stage->effort;
    return workspace.stages()[index].stage->effort / left;
}

}  // namespace

Workspace runProject(const Project& project, const std::shared_ptr<ResultStore>& store,
                     const RunRequest& asked, JobControl& control) {
    RunRequest request = asked;
    if (!request.timeline) request.timeline = std::make_shared<Timeline>();
    if (request.until.empty()) request.until = stagesOf(project.kind).back().name;
    const int last = stageIndex(project.kind, request.until);
    Workspace workspace(project, store, ResultStore::Check::Contents);
    requireEnoughPhotos(workspace, last);

    float progress = 0;
    for (int index = 0; index <= last; ++index) {
        const StageStatus& status = workspace.stages()[index];
        const bool done = status.state == StageState::Done;
        if (status.state != StageState::Skipped && (!done || (request.replay && index == last))) {
            requirePhotosPresent(workspace);
            const float from =
                std::exchange(progress, progress + (1 - progress) * shareOf(workspace, index, last));
            request.timeline->replace(status.stage->name, {});
            StageContext context(workspace, index, request, control, {from, progress});
            context.checkpoint(0);
            if (done)
                status.stage->run(context);
            else
                workspace.finish(index, compute(workspace, status, context));
            if (!done || request.record) saveSteps(workspace, status, request);
        }
        if (request.onStage) request.onStage(workspace, status);
    }
    store->flush();
    for (int index = 0; index <= last; ++index) store->remove(workspace.stages()[index].key + kAttemptSuffix);
    return workspace;
}

void loadTimeline(const Workspace& workspace, Timeline& timeline) {
    for (const StageStatus& status : workspace.stages()) {
        if (status.state != StageState::Done) continue;
        if (const auto steps =
                workspace.store().get<StageSteps>(status.key + kStepsSuffix, ResultStore::Retain::Forget))
            timeline.replace(status.stage->name, *steps);
    }
}

std::function<Watch(const StepPlace&)> glimpses(double intervalSeconds) {
    return [intervalSeconds, sinceLast = Stopwatch()](const StepPlace&) mutable {
        if (sinceLast.seconds() < intervalSeconds) return Watch::None;
        sinceLast = {};
        return Watch::Snapshots;
    };
}

}  // namespace maquette
