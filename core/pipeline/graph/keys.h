#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

/// For each stage, the hash of what the user has asked of it: the inputs, settings, edits and branches that
/// reach it. Neither versions nor the shape of the graph are part of it, so it outlives a new release.
[[nodiscard]] std::vector<std::string> recipesOf(const Workspace& workspace);

/// The hash of what is asked of these stages, whatever their inputs are.
[[nodiscard]] std::string termsOf(const Workspace& workspace, const std::vector<int>& stages);

/// The changes that a stage's solvers undergo, counted in its own steps; nothing if it follows no branch.
/// Stages that were once one still share the older name's branch and its count of steps. Requires that the
/// stages before are done.
[[nodiscard]] std::optional<std::vector<BranchChange>> branchChangesOf(const Workspace& workspace, int stage);
/// The number that the stage's own branch has for its first step.
[[nodiscard]] int firstStepOf(const Workspace& workspace, int stage);

/// Each covers more of what the stage has declared. They require that the stages before are done.
struct StageKeys {
    Key own;          ///< Its version, settings and branch.
    Key beforeEdits;  ///< The results and files that it reads, too.
    Key whole;        ///< And its edits.
};
[[nodiscard]] StageKeys keysOf(const Workspace& workspace, int stage);

/// The results that the stage would be made from now.
[[nodiscard]] std::vector<Manifest::Source> sourcesOf(const Workspace& workspace, int stage);

/// Adds all that a saved edit holds.
void addEdit(Key& key, const Edit& edit);
/// A setting's value, or for one that names a file the hash of its contents.
[[nodiscard]] std::string essenceOf(const std::string& key, const std::string& value);

}  // namespace maquette
