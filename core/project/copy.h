#pragma once

#include <filesystem>
#include <functional>

namespace maquette {

struct CopyOptions {
    /// Packs the inputs and the settings' files into the copy, which then needs nothing outside its folder.
    bool withInputs = false;
    bool withResults = true;
};

struct Copied {
    std::filesystem::path folder;
    std::size_t files = 0;
    std::uintmax_t bytes = 0;
};

/// Copies a project with its whole history. The copy appears whole or not at all. `onProgress` gets the share
/// that is done, and may throw to stop. Throws `project_exists`, `bad_output`, `missing_input` or
/// `unwritable`.
Copied saveCopy(const std::filesystem::path& project, const std::filesystem::path& copy,
                const CopyOptions& options, const std::function<void(float)>& onProgress = {});

}  // namespace maquette
