#pragma once

#include "core/pipeline/run.h"
#include "tests/support/scratch.h"

namespace maquette::test {

/// Small captures of the sample, in the folders "photos", "recording" and "scans", and projects of them.
class Studio : public Scratch {
public:
    Studio();

    /// With settings that keep a run short.
    [[nodiscard]] Project project(const std::vector<std::string>& inputs, SettingValues settings = {});
    /// What an empty cache gives for the same recipe.
    [[nodiscard]] Workspace afresh(const Project& project, Backend& backend);

private:
    int projects_ = 0;
};

/// The project as a command finds it, with changed files taken in.
[[nodiscard]] Workspace look(Project project, Backend& backend);
Workspace run(const Project& project, Backend& backend, const RunRequest& request = {});

/// The stages that the run has computed, with spaces between them.
[[nodiscard]] std::string computedIn(const Workspace& workspace);
/// Those whose results or warnings differ.
[[nodiscard]] std::string differences(const Workspace& a, const Workspace& b);

}  // namespace maquette::test
