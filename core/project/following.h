#pragma once

#include <functional>

#include "core/project/project.h"

namespace maquette {

/// Lets `change` alter the project's inputs, and keeps each edit with the contents that it was made on: it
/// follows them to another name, and lapses while they are in no input.
void changeInputs(Project& project, const std::function<void()>& change);

/// Gives the anchors the names that their contents have now.
void followContents(Solve& solve, const Project& project);

/// See `Anchoring::isOrphaned`.
[[nodiscard]] bool isOrphaned(const Solve& solve, const Project& project);

[[nodiscard]] bool isMissing(const Input& input);

}  // namespace maquette
