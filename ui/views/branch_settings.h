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
    Options options;
    assign(options.settings(), settingsAt(project, stage));
    return options;
}

}  // namespace maquette
