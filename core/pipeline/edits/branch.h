#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Saves the branch, replacing one of its name, and applies a "follow" edit to it.
void startBranch(Project& project, Branch branch);
/// "follow": the stage follows this branch, or none if the name is empty.
[[nodiscard]] Edit followEdit(const Project& project, const std::string& stage,
                              const std::string& branchName);

}  // namespace maquette
