#pragma once

#include "core/pipeline/edits/action.h"

// The edits of inputs and settings, which `Project` itself obeys.
namespace maquette {

/// "set".
[[nodiscard]] Edit settingsEdit(const Project& project, const SettingValues& values);

/// "disable", "enable" or "remove".
[[nodiscard]] Edit photosEdit(const Project& project, const std::string& kind,
                              const std::vector<std::string>& names);

/// What naming an input does that the user has removed.
enum class IfRemoved { Return, StayOut };

/// Adds the inputs that are new and applies an "add" edit that names them. One that was only moved or renamed
/// keeps its edits. Returns how many the project has gained.
std::size_t addInputs(Project& project, const std::vector<Input>& found,
                      IfRemoved ifRemoved = IfRemoved::Return);

/// A few words about any edit, for menus and listings.
[[nodiscard]] std::string describe(const Edit& edit);

}  // namespace maquette
