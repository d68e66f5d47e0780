#include "core/pipeline/workspace.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/platform/process.h"
#include "core/pipeline/skipping.h"
#include "core/project/file_hash.h"
#include "core/project/relink.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

constexpr auto kForget = ResultStore::Retain::Forget;

void addEdit(Key& key, const Edit& edit) {
    key.add(edit.kind);
    for (const std::string& photo : edit.photos) key.add(photo);
    for (const double number : edit.numbers) key.add(number);
    for (const auto& [name, value] : edit.values) key.add(name).add(value);
    for (const Anchor& anchor : edit.anchors) {
        const Vec3d centre = anchor.cameraFromFrame.centre();
        key.add(anchor.photo).add(centre.x).add(centre.y).add(centre.z);
    }
}

/// What results depend on.
std::string essenceOf(const Setting& setting) {
    try {
        return namesFile(setting.key) ? hashOfFile(setting.get()) : setting.get();
    } catch (const Error&) {
        return setting.get();  // The stage that needs the file reports it, with the cause.
    }
}

bool isWhole(const Manifest& manifest, ResultStore& store, ResultStore::Check check) {
    std::atomic<bool> whole = true;
    parallelFor(manifest.parts.size(), [&](std::size_t part) {
        if (store.checksumOf(manifest.parts[part].name, check) != manifest.parts[part].checksum)
            whole = false;
    });
    return whole;
}

void explainAbsence(StageStatus& status, ResultStore& store) {
    const auto attempt = store.get<Attempt>(status.key + kAttemptSuffix, kForget);
    if (attempt && !attempt->errorCode.empty()) {
        status.state = StageState::Failed;
        status.errorCode = attempt->errorCode;
        status.errorMessage = attempt->errorMessage;
    } else if (attempt && mayBeRunning(attempt->process)) {
        status.state = StageState::Running;
    } else {
        status.state =
            store.hasAny(status.stage->name + '-', kManifestSuffix) ? StageState::Stale : StageState::Pending;
    }
}

}  // namespace

const char* nameOf(StageState state) {
    return std::array{"pending", "running", "done", "stale", "skipped", "failed"}[std::size_t(state)];
}

static void transfer(Archive& archive, Manifest::Part& part) {
    archive(part.photo, part.name, part.checksum);
}

void transfer(Archive& archive, Manifest& manifest) {
    archive(manifest.parts, manifest.madeFrom, manifest.digest, manifest.backend, manifest.seconds,
            manifest.warnings, manifest.leftOut, manifest.figures);
}

void transfer(Archive& archive, Attempt& attempt) {
    archive(attempt.process, attempt.errorCode, attempt.errorMessage);
}

Workspace::Workspace(Project project, std::shared_ptr<ResultStore> store, ResultStore::Check check)
    : project_(std::move(project)), store_(std::move(store)) {
    choosePhotos();
    Key photosKey("photos");
    for (const Photo& photo : photos_) photosKey.add(photo.name).add(photo.hash);
    std::string before = photosKey.name();
    for (const Stage& stage : stagesOf(project_.kind)) {
        Key key = ownKey(stage).add(before);
        for (const Edit* edit : editsFor(stage)) addEdit(key, *edit);
        before = key.name();
        stages_.push_back({.stage = &stage, .key = before});
    }
    survey(0, check);
}

void Workspace::choosePhotos() {
    if (project_.recovered)
        inputWarnings_.push_back(
            {"damaged_project", "project.json is damaged, so its spare copy from the last save is in use."});
    if (const std::vector<std::string> missing = missingInputs(project_); !missing.empty())
        inputWarnings_.push_back({"missing_input", "Not found: " + someOf(missing) +
                                                       ". \"maquette relink\" finds files that were moved."});
    std::map<std::string, std::string> firstWithHash;
    for (const Input& input : project_.inputs) {
        const InputState state = project_.stateOf(input.name);
        if (state == InputState::Removed) continue;
        if (state == InputState::Disabled) {
            inputs_.push_back({input.name, false, "It is disabled. Enable it to use it."});
            continue;
        }
        if (const std::string supplied = suppliedStageOf(input); !supplied.empty()) {
            const bool used = suppliedInput(project_, supplied) == &input;
            inputs_.push_back(
                {input.name, used,
                 used ? "" : "Only the last COLMAP model is used, and only with it the last mesh."});
            continue;
        }
        const auto [original, isFirst] = firstWithHash.try_emplace(input.hash, input.name);
        if (!isFirst && input.bytes > 0) {
            inputs_.push_back(
                {input.name, false, "It is a duplicate of " + original->second + ", which is used instead."});
            inputWarnings_.push_back(
                {"duplicate", input.name + " is a copy of " + original->second + " and is left out."});
            continue;
        }
        const std::string mask = project_.maskOf(input.name);
        inputs_.push_back({.name = input.name, .photo = int(photos_.size())});
        photos_.push_back({input.name, input.path,
                           mask.empty() ? std::filesystem::path() : project_.maskPath(mask),
                           input.hash + mask});
    }
}

void Workspace::survey(std::size_t first, ResultStore::Check check) {
    for (std::size_t index = first; index < stages_.size(); ++index) {
        StageStatus& status = stages_[index];
        status = {.stage = status.stage, .key = status.key};
        if (isSkipped(project_, status.stage->name)) {
            status.state = StageState::Skipped;
            continue;
        }
        const StageStatus* before = stageBefore(stages_, index);
        const auto manifest = before == nullptr || before->manifest
                                  ? store_->get<Manifest>(status.key + kManifestSuffix, kForget)
                                  : nullptr;
        if (manifest && manifest->madeFrom == (before == nullptr ? "" : before->manifest->digest) &&
            isWhole(*manifest, *store_, check)) {
            status.state = StageState::Done;
            status.manifest = manifest;
        } else {
            explainAbsence(status, *store_);
        }
    }
}

void Workspace::finish(int index, std::shared_ptr<const Manifest> manifest) {
    stages_[index] = {stages_[index].stage, StageState::Done, stages_[index].key, std::move(manifest), true};
    survey(index + 1, ResultStore::Check::Contents);
}

Key Workspace::ownKey(const Stage& stage) const {
    Key key(stage.name);
    key.add(stage.version);
    if (const Input* supplied = suppliedInput(project_, stage.name)) key.add(supplied->hash);
    // Defaults are left out, so that a release that adds a setting keeps the results of earlier ones.
    for (const auto& [setting, defaultValue] : stage.declaredSettings()) {
        assign({setting}, project_.settings);
        if (setting.get() != defaultValue) key.add(setting.key).add(essenceOf(setting));
    }
    if (const Branch* branch = project_.branchOf(stage.name))
        for (const BranchChange& change : branch->changes)
            key.add(change.step).add(change.key).add(change.value);
    return key;
}

std::vector<const Edit*> Workspace::editsFor(const Stage& stage) const {
    std::vector<const Edit*> edits = project_.editsOf(stage.editKinds);
    const std::vector<const Edit*> crops = project_.editsOf({"crop"});
    std::erase_if(edits, [&](const Edit* edit) {
        return edit->kind == "crop" && (edit != crops.back() || edit->numbers.empty());
    });
    return edits;
}

const StageStatus& Workspace::stage(const std::string& name) const {
    return stages_[stageIndex(project_.kind, name)];
}

std::vector<InputStatus> Workspace::inputs() const {
    std::map<int, std::string> reasons;
    for (const StageStatus& status : stages_)
        if (status.manifest) reasons.insert(status.manifest->leftOut.begin(), status.manifest->leftOut.end());
    std::vector<InputStatus> inputs = inputs_;
    for (InputStatus& input : inputs)
        if (const auto reason = reasons.find(input.photo); reason != reasons.end())
            input = {input.name, false, reason->second, input.photo};
    return inputs;
}

std::vector<Warning> Workspace::warnings() const {
    std::vector<Warning> warnings = inputWarnings_;
    for (const StageStatus& status : stages_)
        if (status.manifest)
            warnings.insert(warnings.end(), status.manifest->warnings.begin(),
                            status.manifest->warnings.end());
    return warnings;
}

const Manifest::Part* Workspace::findPart(const std::string& stageName, int photo) const {
    const char* const standIn =
        stage(stageName).state == StageState::Skipped ? standInFor(stageName) : nullptr;
    const Manifest* manifest = stage(standIn != nullptr ? standIn : stageName).manifest.get();
    if (manifest == nullptr) return nullptr;
    const auto part = std::find_if(manifest->parts.begin(), manifest->parts.end(),
                                   [photo](const auto& candidate) { return candidate.photo == photo; });
    return part == manifest->parts.end() ? nullptr : &*part;
}

void Workspace::refuseDamaged(const Manifest::Part& part) const {
    throw Error({.code = "damaged_result",
                 .subject = (project_.folder / "results" / part.name).string(),
                 .cause = "this result is damaged or gone",
                 .remedy = "Run the project to compute it again.",
                 .fault = Fault::Job});
}

}  // namespace maquette
