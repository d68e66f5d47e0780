#pragma once

#include "core/base/error.h"
#include "core/project/project.h"

namespace maquette {

/// Hashes the inputs whose files have changed. One that cannot be reached keeps its hash, and so its results.
void refreshHashes(std::vector<Input>& inputs);

/// The bytes of an input's files, by the role of each; its own file has the empty role.
using InputContents = std::map<std::string, std::string>;

/// Returns the very bytes that the input's hash stands for, so whatever follows from them may be cached.
/// Throws the Error `missing_input` if they cannot be reached, and `changed_input` if the files now hold
/// others.
[[nodiscard]] InputContents readInput(const Input& input);

/// For files that have been read by their paths. Throws as `readInput` does.
void requireUnchanged(const Input& input);

/// Whether the error is one of those two, and so says nothing about the contents.
[[nodiscard]] bool isOutOfReach(const Error& error);

/// Whether `readInput` would find the files.
[[nodiscard]] bool isInReach(const Input& input);

[[noreturn]] void refuseMissing(const std::vector<std::string>& names);

}  // namespace maquette
