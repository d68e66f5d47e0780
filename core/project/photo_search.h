#pragma once

#include "core/project/project.h"

namespace maquette {

/// The most inputs that a project takes.
inline constexpr std::size_t kMostInputs = 100'000;
/// Throws the Error `too_many_inputs`.
void checkInputCount(std::size_t count, const std::filesystem::path& subject);

/// The files in a folder and the folders within it, named by their path below it. Hidden files, projects and
/// the thumbnails of file servers are passed over. A file stands for itself.
[[nodiscard]] std::vector<Input> filesAt(const std::filesystem::path& path);

[[nodiscard]] bool isNamedLikePhoto(const std::filesystem::path& path);

/// The photos at a path, not yet hashed. Within a folder it leaves out the textures of meshes, exported
/// datasets, and the RAW twins of JPEG files. Only if there is no photo does it return the videos, since a
/// phone stores a short clip beside each photo.
[[nodiscard]] std::vector<Input> findPhotos(const std::filesystem::path& path);

}  // namespace maquette
