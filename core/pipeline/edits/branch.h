#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Saves the branch, replacing one of its name, and applies a "follow" edit to it.
void startBranch(Project& project, Branch branch);
/// "follow": the stage follows this branch, or none if the name is empty.
[[nodiscard]] Edit followEdit(const Project& project, const std::string& stage,
                              const std::string& branchName);
/// "rename_branch" and "delete_branch". A stage that followed a deleted branch follows none.
[[nodiscard]] Edit renameBranchEdit(const Project& project, const std::string& stage, const std::string& name,
                                    const std::string& newName);
[[nodiscard]] Edit deleteBranchEdit(const Project& project, const std::string& stage,
                                    const std::string& name);

/// One for each branch that is followed, since it overrules the settings, and for each that the newest edit
/// has ended.
[[nodiscard]] std::vector<Warning> branchWarnings(const Project& project);

}  // namespace maquette
