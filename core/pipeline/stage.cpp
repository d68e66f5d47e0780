#include "core/pipeline/stage.h"

#include <algorithm>

#include "core/base/stopwatch.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/skipping.h"
#include "core/pipeline/timeline.h"

namespace maquette {

StageContext::StageContext(const Workspace& workspace, int stageIndex, const RunRequest& request,
                           JobControl& control, ProgressSpan span)
    : workspace_(workspace),
      status_(workspace.stages()[stageIndex]),
      stage_(*status_.stage),
      request_(request),
      control_(control),
      span_(span),
      branch_(workspace.project().branchOf(stage_.name)),
      isTarget_(request.until == stage_.name),
      everyStep_(branch_ != nullptr || (request.replay && isTarget_)),
      scratch_(status_.state == StageState::Done),
      settings_(workspace.project().settings) {
    if (const StageStatus* before = stageBefore(workspace.stages(), stageIndex))
        manifest_.madeFrom = before->manifest->digest;
    followBranch({});
}

void StageContext::checkpoint(float progress) {
    control_.report(stage_.name, span_.from + (span_.to - span_.from) * std::clamp(progress, 0.0f, 1.0f));
    const Stopwatch parked;
    control_.checkpoint();
    secondsParked_ += parked.seconds();
}

void StageContext::driveSolver(Solver& solver, const Unit& unit, const LiveSettings& liveSettings) {
    float done = 0;
    followBranch(liveSettings);
    while (!solver.finished()) {
        if (isTarget_ && stepCount_ == request_.pauseAtStep) control_.pause();
        checkpoint(unit.progressFrom + (unit.progressTo - unit.progressFrom) * done);
        const Watch watch = watchFor(unit);
        StepRecord record = solver.step(watch);
        done = record.progress;
        record.progress = unit.progressFrom + (unit.progressTo - unit.progressFrom) * done;
        if (record.photo < 0) record.photo = unit.photo;
        if (record.otherPhoto < 0) record.otherPhoto = unit.otherPhoto;
        if (record.snapshot) backend().synchronize();  // The window reads it beside the queue.
        request_.timeline->append(stage_.name, std::move(record), exact_ && watch != Watch::None);
        ++stepCount_;
        control_.countStep();
        followBranch(liveSettings);
    }
}

Watch StageContext::watchFor(const Unit& unit) const {
    if (control_.stepping()) return Watch::Snapshots;
    const Watch usual = request_.record || (request_.replay && isTarget_) ? Watch::Snapshots : Watch::None;
    const Watch wanted =
        request_.watch ? request_.watch({stage_.name, stepCount_, unit.photo, unit.otherPhoto}) : usual;
    return everyStep_ ? std::max(wanted, Watch::Steps) : wanted;
}

void StageContext::followBranch(const LiveSettings& liveSettings) {
    if (branch_ == nullptr) return;
    SettingValues changes;
    for (const BranchChange& change : branch_->changes)
        if (change.step == stepCount_) changes[change.key] = settings_[change.key] = change.value;
    if (liveSettings && !changes.empty()) assign(liveSettings(), changes);
}

Manifest StageContext::takeManifest() {
    Key digest("digest");
    digest.add(manifest_.madeFrom);
    for (Manifest::Part& part : manifest_.parts) {
        part.checksum = workspace_.store().checksumOf(part.name);
        if (part.checksum.empty()) workspace_.store().flush();  // Throws the reason.
        digest.add(part.photo).add(part.checksum);
    }
    manifest_.digest = digest.name();
    manifest_.backend = nameOf(backend().kind());
    return std::move(manifest_);
}

}  // namespace maquette
