#pragma once

#include <limits>

#include "core/pipeline/graph/settings.h"

namespace maquette {

/// The project's settings as a stage has them at a step, by default its last, on the branch that it follows.
[[nodiscard]] inline SettingValues settingsAt(const Project& project, const std::string& stage,
                                              int step = std::numeric_limits<int>::max()) {
    SettingValues values = project.settings;
    if (const Branch* branch = project.branchOf(stage))
        for (const BranchChange& change : branch->changes)
            if (change.step <= step) values[change.key] = change.value;
    return values;
}

template <class Options>
[[nodiscard]] Options optionsOf(const Project& project, const std::string& stage) {
    return optionsFrom<Options>(settingsAt(project, stage));
}

/// Empty if the stage follows no branch.
[[nodiscard]] inline std::string followedBranch(const Project& project, const std::string& stage) {
    const Branch* branch = project.branchOf(stage);
    return branch != nullptr ? branch->name : "";
}

}  // namespace maquette
