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
    const bool known =
        std::any_of(project.branches.begin(), project.branches.end(),
                    [&](const Branch& branch) { return branch.name == branchName && branch.stage == stage; });
    checkEdit(known || branchName.empty(), branchName, "the stage " + stage + " has no branch of this name",
              "\"maquette status\" lists the branches.");
    return {.kind = "follow", .values = {{"stage", stage}, {"branch", branchName}}};
}

EditActions branchActions() {
    return {{"branch", "STAGE NAME STEP KEY=VALUE...", 4, EditAction::kAnyNumber, branchOff},
            {"follow", "STAGE [NAME]", 1, 2, [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(followEdit(project, words[0], words.size() > 1 ? words[1] : ""));
             }}};
}

}  // namespace maquette
