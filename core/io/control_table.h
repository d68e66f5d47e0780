#pragma once

#include "core/io/control_list.h"

namespace maquette {

/// Control points with their marks, as `parseControlList` takes them, or else without: a row "name x y z",
/// "x y z name" or "x y z" for each, after an optional line that names the coordinate system. Headings may
/// give another order. `system` serves where the file names none. Throws `bad_control`.
[[nodiscard]] ControlList parseControlTable(std::string_view bytes,
                                            const std::vector<std::string>& photoNames,
                                            const std::string& system, const std::string& subject);

/// The marks, as `parseControlList` reads them.
[[nodiscard]] std::string controlListText(const ControlList& list,
                                          const std::vector<std::string>& photoNames);

/// A name that every list can hold: what would part fields becomes '_'.
[[nodiscard]] std::string controlName(std::string_view name);

}  // namespace maquette
