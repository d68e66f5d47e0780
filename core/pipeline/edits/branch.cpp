#include "core/pipeline/edits/branch.h"

#include "core/base/text.h"

namespace maquette {
namespace {

int stepIn(const std::string& word) {
    constexpr int kLastStep = 1 << 30;
    const double step = parseNumber(word).value_or(-1);
    if (step != std::floor(step) || step < 0 || step > kLastStep)
        refuseWords("STEP", '"' + word + "\" is not allowed",
                    "Give a whole number from 0 to " + std::to_string(kLastStep) + '.');
    return int(step);
}

bool hasBranch(const Project& project, const std::string& stage, const std::string& name) {
    return std::ranges::any_of(
        project.branches, [&](const Branch& branch) { return branch.name == name && branch.stage == stage; });
}

void requireBranch(const Project& project, const std::string& stage, const std::string& name) {
    checkEdit(hasBranch(project, stage, name), name, "the stage " + stage + " has no branch of this name",
              "\"maquette status\" lists the branches.");
}

/// Whether the newest edit changed the inputs, and so made the stage leave this branch.
bool hasJustLeft(const Project& project, const Branch& branch) {
    if (project.editsApplied == 0 || project.edits[project.editsApplied - 1].photos.empty()) return false;
    Project before = project;
    before.undo();
    const Branch* const followed = before.branchOf(branch.stage);
    return followed != nullptr && followed->name == branch.name;
}

void branchOff(Project& project, const Workspace&, const EditWords& words) {
    Branch made{.name = words[1], .stage = words[0]};
    if (const Branch* followed = project.branchOf(made.stage)) made.changes = followed->changes;
    const int step = stepIn(words[2]);
    std::erase_if(made.changes, [step](const BranchChange& change) { return change.step > step; });
    for (const auto& [key, value] : settingsIn({words.begin() + 3, words.end()}))
        made.changes.push_back({step, key, value});
    startBranch(project, made);
}

}  // namespace

void startBranch(Project& project, Branch branch) {
    checkEdit(!branch.name.empty() && !branch.changes.empty(), "branch", "it needs a name and a change",
              "Give a name, a step and KEY=VALUE.");
    const Graph graph = graphOf(project);
    const int stage = graph.indexOf(branch.stage);
    std::vector<DeclaredSetting> own;
    for (int index = 0; index < int(graph.nodes.size()); ++index)
        if (index == stage || graph.originOf(index) == stage)
            std::ranges::move(graph.nodes[index].stage.declaredSettings(), std::back_inserter(own));
    for (BranchChange& change : branch.changes) {
        change.value = checkedSettings(project, {{change.key, change.value}}).at(change.key);
        const bool isOwn = std::any_of(own.begin(), own.end(), [&](const DeclaredSetting& declared) {
            return declared.setting.key == change.key;
        });
        checkEdit(isOwn, change.key, "it is not a setting of the stage " + branch.stage,
                  "Branch the stage that it belongs to.");
        checkEdit(change.step >= 0, change.key, "its step is negative", "Steps count from 0.");
    }
    std::erase_if(project.branches,
                  [&](const Branch& old) { return old.name == branch.name && old.stage == branch.stage; });
    project.branches.push_back(branch);
    project.apply(followEdit(project, branch.stage, branch.name));
}

Edit followEdit(const Project& project, const std::string& stage, const std::string& branchName) {
    static_cast<void>(graphOf(project).indexOf(stage));
    if (!branchName.empty()) requireBranch(project, stage, branchName);
    return {.kind = "follow", .values = {{"stage", stage}, {"branch", branchName}}};
}

Edit renameBranchEdit(const Project& project, const std::string& stage, const std::string& name,
                      const std::string& newName) {
    requireBranch(project, stage, name);
    checkEdit(!trimmed(newName).empty() && !hasBranch(project, stage, newName), name,
              "the new name is empty, or a branch of " + stage + " has it", "Give another.");
    return {.kind = "rename_branch", .values = {{"stage", stage}, {"branch", name}, {"to", newName}}};
}

Edit deleteBranchEdit(const Project& project, const std::string& stage, const std::string& name) {
    requireBranch(project, stage, name);
    return {.kind = "delete_branch", .values = {{"stage", stage}, {"branch", name}}};
}

std::vector<Warning> branchWarnings(const Project& project) {
    std::vector<Warning> warnings;
    for (const Branch& branch : project.branches) {
        if (project.branchOf(branch.stage) != &branch) {
            if (hasJustLeft(project, branch))
                warnings.push_back(
                    {"left_branch",
                     "The stage " + branch.stage + " has left the branch \"" + branch.name +
                         "\", whose steps are other work now that the inputs have changed. To follow it all "
                         "the same, choose it in that stage's timeline, or use the edit \"follow\"."});
            continue;
        }
        std::vector<std::string> changes;
        for (const auto& [step, key, value] : branch.changes)
            changes.push_back(key + '=' + value + " from step " + std::to_string(step));
        warnings.push_back(
            {"on_branch",
             "The stage " + branch.stage + " follows the branch \"" + branch.name +
                 "\": " + joined(changes, ", ") +
                 ". To leave it, choose Main in that stage's timeline, or use the edit \"follow " +
                 branch.stage + "\"."});
    }
    return warnings;
}

EditActions branchActions() {
    return {
        {"branch", "STAGE NAME STEP KEY=VALUE...", 4, EditAction::kAnyNumber, branchOff},
        {"follow", "STAGE [NAME]", 1, 2,
         [](Project& project, const Workspace&, const EditWords& words) {
             project.apply(followEdit(project, words[0], words.size() > 1 ? words[1] : ""));
         }},
        {"rename-branch", "STAGE NAME NEW_NAME", 3, 3,
         [](Project& project, const Workspace&, const EditWords& words) {
             project.apply(renameBranchEdit(project, words[0], words[1], words[2]));
         }},
        {"delete-branch", "STAGE NAME", 2, 2, [](Project& project, const Workspace&, const EditWords& words) {
             project.apply(deleteBranchEdit(project, words[0], words[1]));
         }}};
}

}  // namespace maquette
