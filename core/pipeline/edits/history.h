#pragma once

#include "core/project/project.h"

namespace maquette {

/// Undoes or redoes until the first `count` edits are applied. Throws `bad_edit` if there are fewer.
void goToEdit(Project& project, std::size_t count);

}  // namespace maquette
