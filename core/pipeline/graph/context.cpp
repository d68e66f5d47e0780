#include "core/pipeline/graph/context.h"

#include "core/base/stopwatch.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/timeline.h"
#include "core/project/supplied.h"

namespace maquette {

StageContext::StageContext(const Workspace& workspace, int stageIndex, const Run& run)
    : Reader(workspace, workspace.everyStage()[stageIndex].capture, stageIndex, stageIndex),
      workspace_(workspace),
      node_(workspace.graph().nodes[stageIndex]),
      stage_(node_.stage),
      run_(run),
      keys_(keysOf(workspace, stageIndex)),
      branch_(branchChangesOf(workspace, stageIndex)),
      isTarget_(run.request.names(node_)),
      everyStep_(branch_ || (run.request.replay && isTarget_)),
      scratch_(isUpToDate(workspace.everyStage()[stageIndex])),
      shard_(shardRounds(workspace, stageIndex) > 0 ? run.request.shard : Shard{}),
      settings_(node_.settings),
      manifest_{.key = keys_.whole.name(), .madeFrom = sourcesOf(workspace, stageIndex)} {
    followBranch({});
}

void StageContext::requireDeclared(bool isDeclared) {
    require(isDeclared, "a stage uses only what it has declared");
}

const Input& StageContext::supplied() const {
    requireDeclared(stage_.readsSupplied);
    return *suppliedInput(workspace_.project(), stage_.name);
}

bool StageContext::has(const Key& key) {
    const std::string name = key.name();
    if (saved_.contains(name)) return true;
    if (everyStep_ || store().checksumOf(name).empty()) return false;
    exact_ = false;
    return true;
}

void StageContext::discard(const std::vector<Key>& units) {
    for (const Key& unit : units) {
        saved_.erase(unit.name());
        if (!scratch_) store().remove(unit.name());
    }
}

void StageContext::writeUnits(const PortName& port, const std::vector<Key>& units, const Roster& roster) {
    requireDeclared(stage_.makes(port));
    Manifest::Output& output =
        manifest_.outputs.emplace_back(Manifest::Output{port.name, port.format, namesOf(roster)});
    for (const Key& unit : units) output.files.push_back({unit.name()});
}

void StageContext::passOn(const PortName& port) {
    writeUnits(port, {});
    const auto link = std::ranges::find(node_.links, port.name, &Link::port);
    requireDeclared(link != node_.links.end());
    manifest_.outputs.back() = *workspace_.everyStage()[link->provider].manifest->find(port.name);
}

StoredUnits StageContext::unitsOf(const PortName& port) const {
    const auto link = std::ranges::find(node_.links, port.name, &Link::port);
    requireDeclared(link != node_.links.end());
    return {workspace_, workspace_.everyStage()[link->provider], port};
}

void StageContext::audit(const Finding& finding) {
    Manifest::Test& test =
        manifest_.audit.emplace_back(Manifest::Test{finding.name, finding.passed, finding.message});
    for (const int photo : finding.photos) test.photos.push_back(manifest_.photos.at(photo));
    if (!finding.passed) warn({finding.name, finding.message});
}

void StageContext::workOn(const Roster& roster) {
    roster_ = roster;
    manifest_.photos = namesOf(roster);
    run_.request.timeline->replace(node_.name, {.photos = roster});
}

std::vector<int> StageContext::ownShare(const std::vector<int>& units) const {
    std::vector<int> own;
    // A stretch, since neighbours tend to need the same inputs.
    for (std::size_t place = 0; place < units.size(); ++place)
        if (int(place * shard_.count / units.size()) == shard_.index) own.push_back(units[place]);
    return own;
}

void StageContext::awaitShards(const std::vector<Key>& units) {
    if (shard_.count == 1) return;
    store().flush();
    for (const Key& unit : units)
        if (store().checksumOf(unit.name()).empty()) throw AwaitsShards();
}

void StageContext::checkpoint(float progress) {
    run_.control.report(node_.name, run_.progressFrom + (run_.progressTo - run_.progressFrom) *
                                                            std::clamp(progress, 0.0f, 1.0f));
    const Stopwatch parked;
    run_.control.checkpoint();
    secondsParked_ += parked.seconds();
}

void StageContext::driveSolver(Solver& solver, const Unit& unit, const LiveSettings& liveSettings) {
    float done = 0;
    followBranch(liveSettings);
    while (!solver.finished()) {
        if (isTarget_ && manifest_.stepCount == run_.request.pauseAtStep) run_.control.pause();
        checkpoint(unit.progressFrom + (unit.progressTo - unit.progressFrom) * done);
        const Watch watch = watchFor(unit);
        StepRecord record = solver.step(watch);
        done = record.progress;
        record.progress = unit.progressFrom + (unit.progressTo - unit.progressFrom) * done;
        record.photo = photoIn(roster_, record.photo < 0 ? unit.photo : record.photo);
        record.otherPhoto = photoIn(roster_, record.otherPhoto < 0 ? unit.otherPhoto : record.otherPhoto);
        if (record.snapshot) backend().synchronize();  // The window reads it beside the queue.
        run_.request.timeline->append(node_.name, std::move(record), exact_ && watch != Watch::None);
        ++manifest_.stepCount;
        run_.control.countStep();
        followBranch(liveSettings);
    }
}

Watch StageContext::watchFor(const Unit& unit) const {
    const RunRequest& request = run_.request;
    if (run_.control.stepping()) return Watch::Snapshots;
    const Watch usual = request.record || (request.replay && isTarget_) ? Watch::Snapshots : Watch::None;
    const StepPlace place{node_.name, manifest_.stepCount, photoIn(roster_, unit.photo),
                          photoIn(roster_, unit.otherPhoto)};
    const Watch wanted = request.watch ? request.watch(place) : usual;
    return everyStep_ ? std::max(wanted, Watch::Steps) : wanted;
}

void StageContext::followBranch(const LiveSettings& liveSettings) {
    if (!branch_) return;
    SettingValues changes;
    for (const BranchChange& change : *branch_)
        if (change.step == manifest_.stepCount) changes[change.key] = settings_[change.key] = change.value;
    if (liveSettings && !changes.empty()) assign(liveSettings(), changes);
}

Manifest StageContext::takeManifest() {
    const auto addChecksums = [this](std::vector<Manifest::File>& files) {
        for (Manifest::File& file : files) {
            file.checksum = store().checksumOf(file.name);
            if (file.checksum.empty()) store().flush();  // Throws the reason.
        }
    };
    for (Manifest::Output& output : manifest_.outputs) addChecksums(output.files);
    addChecksums(manifest_.spares);
    manifest_.seal();
    manifest_.backend = nameOf(backend().kind());
    return std::move(manifest_);
}

}  // namespace maquette
