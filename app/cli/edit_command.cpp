#include <fmt/core.h>

#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/base/text.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/kept_cameras.h"

namespace maquette::cli {
namespace {

std::string usageOf(const EditAction& action) {
    return std::string(trimmed(fmt::format("{} {}", action.name, action.usage)));
}

void editProject(const Arguments& arguments, Console& console) {
    const std::string name = arguments.one("ACTION");
    const EditWords words{arguments.all("WORD")};
    const EditActions actions = editActions();
    const auto action = std::ranges::find(actions, name, &EditAction::name);
    if (action == actions.end()) refuseUsage(name, "there is no such edit", "See \"maquette edit --help\".");
    if (words.size() < action->fewestWords || words.size() > action->mostWords)
        refuseUsage(name, "it has the wrong number of arguments",
                    "Write: maquette edit PROJECT " + usageOf(*action));
    const Project project = updateSteadily(
        arguments.one("PROJECT"),
        [&](Project& changed, const Workspace& before) { action->perform(changed, before, words); });
    if (name == "history")
        return reportChange(
            console, project,
            fmt::format("Applied: {} of {}.", project.editsApplied, counted(project.edits.size(), "edit")));
    const bool undone = name == "undo";
    reportChange(console, project,
                 (undone ? "Undone: " : "Done: ") +
                     describe(project.edits[project.editsApplied - (undone ? 0 : 1)]) + '.');
}

}  // namespace

Command editCommand() {
    std::vector<std::string> usages;
    for (const EditAction& action : editActions()) usages.push_back(usageOf(action));
    return {"edit",
            "Makes, undoes or redoes one edit",
            {projectParameter(),
             {.name = "ACTION", .help = joined(usages, "\n"), .required = true},
             {.name = "WORD",
              .help = "The action's arguments; positions are those of the exports, with z up",
              .count = Parameter::Count::Many}},
            editProject};
}

}  // namespace maquette::cli
