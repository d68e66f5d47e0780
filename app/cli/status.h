#pragma once

#include "app/cli/console.h"
#include "core/pipeline/workspace.h"
#include "core/project/lease.h"

// A workspace in words and as JSON.
namespace maquette::cli {

/// A project's results for reading: on the CPU, so that CUDA need not start.
class OpenProject {
public:
    explicit OpenProject(Project project);
    [[nodiscard]] const Workspace& workspace() const { return workspace_; }

private:
    std::unique_ptr<Backend> backend_ = makeCpuBackend();
    Lease lease_;
    Workspace workspace_;
};

/// `askedFor` has the indices of the stages that a run was asked for.
[[nodiscard]] Json statusJson(const Workspace& workspace, const std::string& backend,
                              const std::vector<int>& askedFor = {});
/// Reports the result of a command that changed the project.
void reportChange(Console& console, Project project, const std::string& message);
[[nodiscard]] std::string stageLine(const StageStatus& status, bool duringRun);
/// The inputs that were left out, and the warnings.
[[nodiscard]] std::vector<std::string> findings(const Workspace& workspace);

}  // namespace maquette::cli
