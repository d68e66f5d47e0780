#include "core/pipeline/workspace.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/edits/branch.h"
#include "core/pipeline/edits/lost.h"
#include "core/pipeline/graph/format1.h"
#include "core/pipeline/graph/keys.h"
#include "core/project/folder_reading.h"
#include "core/project/phones.h"
#include "core/project/relink.h"
#include "core/project/supplied.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

/// Whether a later stage has solved the capture's poses anew, and has a test of that name, which then stands.
bool isTestedAgain(std::span<const StageStatus> stages, const StageStatus& status, const std::string& name) {
    return std::ranges::any_of(stages.subspan(&status - stages.data() + 1), [&](const StageStatus& later) {
        return later.capture == status.capture && later.manifest && later.stage->makes(kPoses) &&
               std::ranges::count(later.manifest->audit, name, &Manifest::Test::name) > 0;
    });
}

}  // namespace

const char* nameOf(StageState state) {
    return std::array{"pending", "running", "done", "stale", "skipped", "failed"}[std::size_t(state)];
}

Workspace::Workspace(const Project& project, std::shared_ptr<ResultStore> store, ResultStore::Check check)
    : Workspace(project, graphOf(project), std::move(store), check) {}

Workspace::Workspace(Project project, Graph graph, std::shared_ptr<ResultStore> store,
                     ResultStore::Check check)
    : project_(std::make_shared<const Project>(std::move(project))),
      graph_(std::make_shared<const Graph>(std::move(graph))),
      store_(std::move(store)),
      photosOfCapture_(captures().size()) {
    choosePhotos();
    const std::vector<std::string> recipes = recipesOf(*this);
    for (const Node& node : graph_->nodes)
        stages_.push_back({&node.stage, node.name, node.capture, recipes[stages_.size()]});
    ofFormat1_ = format1Results(*this);
    for (int index = 0; index < int(stages_.size()); ++index) survey(index, check);
}

void Workspace::choosePhotos() {
    const Project& project = *project_;
    if (project.recovered)
        inputWarnings_.push_back(
            {"damaged_project", "project.json is damaged, so its spare copy from the last save is in use."});
    if (const std::vector<std::string> missing = missingInputs(project); !missing.empty())
        inputWarnings_.push_back({"missing_input", "Not found: " + someOf(missing) +
                                                       ". \"maquette relink\" finds files that were moved."});
    if (const auto list = project.settings.find("control.file");
        ((list != project.settings.end() && !list->second.empty()) ||
         !project.editsOf({"control"}).empty()) &&
        suppliedInput(project, "cameras") != nullptr)
        inputWarnings_.push_back({"unused_control",
                                  "The control points are not used, since a model of your own keeps its "
                                  "frame. Disable that model to use them."});
    const InputEdits edits(project);
    std::ranges::move(videoWarnings(project), std::back_inserter(inputWarnings_));
    // An edit that masks or unmasks a photo overrules the mask from its folder.
    std::set<std::string> maskedByHand;
    for (const Edit* edit : project.editsOf({"mask"}))
        std::ranges::set_difference(std::set(edit->photos.begin(), edit->photos.end()), edit->lapsed,
                                    std::inserter(maskedByHand, maskedByHand.end()));
    std::vector<std::unordered_map<std::string_view, const Input*>> firstWithHash(captures().size());
    inputs_.reserve(project.inputs.size());
    photos_.reserve(project.inputs.size());
    for (const Input& input : project.inputs) {
        const InputState state = edits.stateOf(input.name);
        if (state == InputState::Removed) continue;
        if (state == InputState::Disabled) {
            inputs_.push_back({input.name, false, "It is disabled. Enable it to use it."});
            continue;
        }
        if (const std::string supplied = suppliedStageOf(input); !supplied.empty()) {
            const bool used = suppliedInput(project, supplied) == &input;
            if (used && !phoneExportOf(input).empty())
                continue;  // The user has named only a folder of photos.
            inputs_.push_back(
                {input.name, used,
                 used ? "" : "Only the last COLMAP model is used, and only with it the last mesh."});
            continue;
        }
        const int capture =
            int(std::ranges::find(captures(), input.capture, &Capture::name) - captures().begin());
        if (capture == int(captures().size())) {
            inputs_.push_back({input.name, false, "Your own mesh takes its place. Disable that to use it."});
            continue;
        }
        const Input& original = *firstWithHash[capture].try_emplace(input.hash, &input).first->second;
        if (&original != &input && input.bytes > 0) {
            inputs_.push_back(
                {input.name, false, "It is a duplicate of " + original.name + ", which is used instead."});
            inputWarnings_.push_back(
                {"duplicate", input.name + " is a copy of " + original.name + " and is left out."});
            continue;
        }
        const std::string& mask = edits.maskOf(input.name);
        const bool isUnmasked =
            mask.empty() && maskedByHand.contains(input.name) && !folderMaskOf(input).empty();
        const std::filesystem::path unedited = isUnmasked ? std::filesystem::path() : folderMaskOf(input);
        const int index = int(photos_.size());
        inputs_.push_back({.name = input.name, .photo = index});
        photoByName_.insert_or_assign(photoByName_.end(), input.name, index);
        photosOfCapture_[capture].push_back(index);
        photos_.push_back({input.name,
                           input.path,
                           mask.empty() ? unedited : project.maskPath(mask),
                           input.hash + (isUnmasked ? "unmasked" : mask),
                           index,
                           capture,
                           {project_, &input}});
    }
}

const StageStatus& Workspace::stage(const std::string& name) const {
    return stages_[graph_->indexOf(name)];
}

std::vector<std::reference_wrapper<const StageStatus>> Workspace::listedStages() const {
    std::vector<std::reference_wrapper<const StageStatus>> listed;
    for (const StageStatus& status : stages_)
        if (!status.stage->isOnRequest ||
            (status.state != StageState::Pending && status.state != StageState::Skipped))
            listed.emplace_back(status);
    return listed;
}

Reader Workspace::resultsAt(const std::string& stageName) const {
    const int index = graph_->indexOf(stageName);
    return {*this, stages_[index].capture, kNone, index + 1};
}

const Roster& Workspace::rosterOf(const Link& link) const {
    static const Roster none;
    if (link.port == kInputs.name) return photosOfCapture_.at(link.capture);
    if (link.provider == kNone) return none;
    const std::map<std::string, Roster>& rosters = stages_[link.provider].rosters;
    return rosters.contains(link.port) ? rosters.at(link.port) : none;
}

std::optional<Roster> Workspace::rosterOf(const std::vector<std::string>& names) const {
    Roster roster;
    for (const std::string& name : names) {
        const auto found = photoByName_.find(name);
        if (found == photoByName_.end()) return {};
        roster.push_back(found->second);
    }
    return roster;
}

std::vector<InputStatus> Workspace::inputs() const {
    std::map<std::string, std::string> reasons;
    std::set<int> solvedCaptures;
    for (const StageStatus& status : stages_) {
        if (!status.manifest) continue;
        // A stage that solves a capture's poses again can place photos which the first has left out.
        const Manifest::Output* const poses = status.manifest->find(kPoses.name);
        if (poses != nullptr && status.stage->splitFrom.empty() &&
            !solvedCaptures.insert(status.capture).second)
            for (const std::string& placed : poses->photos) reasons.erase(placed);
        reasons.insert(status.manifest->leftOut.begin(), status.manifest->leftOut.end());
    }
    std::vector<InputStatus> inputs = inputs_;
    for (InputStatus& input : inputs)
        if (const auto reason = reasons.find(input.name); reason != reasons.end() && input.used)
            input = {input.name, false, reason->second, input.photo};
    return inputs;
}

std::vector<Warning> Workspace::warnings() const {
    std::vector<Warning> warnings = inputWarnings_;
    std::ranges::move(editWarnings(*this), std::back_inserter(warnings));
    std::ranges::move(branchWarnings(*project_), std::back_inserter(warnings));
    for (const StageStatus& status : stages_)
        if (status.manifest)
            std::ranges::copy_if(
                status.manifest->warnings, std::back_inserter(warnings),
                [&](const Warning& one) { return !isTestedAgain(stages_, status, one.code); });
    return warnings;
}

std::vector<Manifest::Test> Workspace::audit() const {
    std::vector<Manifest::Test> tests;
    for (const StageStatus& status : stages_)
        if (status.manifest)
            std::ranges::copy_if(
                status.manifest->audit, std::back_inserter(tests),
                [&](const Manifest::Test& one) { return !isTestedAgain(stages_, status, one.name); });
    return tests;
}

bool Workspace::isSound() const {
    return std::ranges::all_of(audit(), &Manifest::Test::passed);
}

std::vector<std::pair<std::string, double>> Workspace::figuresOf(const StageStatus& status) const {
    std::vector<std::pair<std::string, double>> figures = status.manifest->figures;
    for (int index = 0; index < int(stages_.size()); ++index) {
        if (!stages_[index].manifest || graph_->originOf(index) != graph_->indexOf(status.name)) continue;
        for (const auto& figure : stages_[index].manifest->figures) {
            const auto same =
                std::ranges::find(figures, figure.first, &std::pair<std::string, double>::first);
            (same == figures.end() ? figures.emplace_back() : *same) = figure;
        }
    }
    return figures;
}

std::string verdictOf(const Workspace& workspace) {
    const std::vector<Manifest::Test> tests = workspace.audit();
    const auto failed = std::ranges::count(tests, false, &Manifest::Test::passed);
    return failed == 0 ? "Verdict: sound, after " + counted(tests.size(), "test") + '.'
                       : "Verdict: doubtful. It fails " + std::to_string(failed) + " of " +
                             counted(tests.size(), "test") + '.';
}

}  // namespace maquette
