#pragma once

#include <filesystem>

namespace maquette {

enum class CleanScope {
    /// What the current recipe does not refer to. A stage that is not done keeps all its results, since a run
    /// may resume from them.
    Unused,
    AllResults,
};

struct Cleaned {
    std::size_t files = 0;
    std::uintmax_t bytes = 0;
};

/// Deletes results, masks and video frames that nothing refers to, and the leftovers of killed runs; never a
/// file that Maquette did not write. The edit history stays, though undoing may then have to compute again.
/// Throws `busy` while another process works on the project.
Cleaned cleanProject(const std::filesystem::path& path, CleanScope scope = CleanScope::Unused);
/// What that would delete now.
[[nodiscard]] Cleaned freeableIn(const std::filesystem::path& path, CleanScope scope = CleanScope::Unused);

}  // namespace maquette
