#pragma once

#include "core/project/project.h"

namespace maquette {

struct BorrowedSettings {
    /// What to set, checked. Those that only the borrower has changed go back to their defaults.
    SettingValues values;
    /// The keys that are about the other project's own survey, or that no stage of this one has.
    std::vector<std::string> leftOut;

    /// A sentence about those; empty if there are none.
    [[nodiscard]] std::string note() const;
};

/// What gives a project the settings of another. `recipe` is that project, or a copy of its project.json
/// under any name; its inputs need not be there. Throws as `loadProject` does.
[[nodiscard]] BorrowedSettings borrowSettings(const Project& project, const std::filesystem::path& recipe);

}  // namespace maquette
