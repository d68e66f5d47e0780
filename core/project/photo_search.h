#pragma once

#include "core/project/project.h"

namespace maquette {

/// Beside other inputs, fewer photos than this are not taken for a capture.
inline constexpr std::size_t kFewestOfACapture = 3;
/// The most inputs that a project takes.
inline constexpr std::size_t kMostInputs = 100'000;
/// Throws the Error `too_many_inputs`.
void checkInputCount(std::size_t count, const std::filesystem::path& subject);

/// The files in a folder and the folders within it, named by their path below it. Hidden files, projects and
/// the thumbnails of file servers are passed over. A file stands for itself.
[[nodiscard]] std::vector<Input> filesAt(const std::filesystem::path& path);

[[nodiscard]] bool isNamedLikePhoto(const std::filesystem::path& path);
[[nodiscard]] bool isNamedLikeRaw(const std::filesystem::path& path);
/// A file that is named like a photo counts even if it is broken, so that the user hears of it.
[[nodiscard]] bool isPhoto(const std::filesystem::path& path);

/// Empty if it cannot be read.
[[nodiscard]] std::string startOf(const std::filesystem::path& path, std::size_t length);

}  // namespace maquette
