#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

/// The frame in which the user has read the numbers of an edit.
struct SeenFrame {
    Anchoring anchoring;  ///< Of the model frame. It has no solve if there is none to go by.
    Vec3d origin;         ///< What the user's positions have more than those of the model frame.

    /// Throws the Error `bad_edit` if there is no solve.
    [[nodiscard]] const Anchoring& required(const char* editKind) const;
};

/// What the window shows: the model frame of the current results.
[[nodiscard]] SeenFrame frameOfResults(const Workspace& workspace);

/// What a script has seen: the frame of the last exports, with the ground and the scale as they are set now.
/// It is that of the current results if nothing of this capture was ever exported.
[[nodiscard]] SeenFrame frameOfExports(const Workspace& workspace);

/// Saves the current solve as that of the last exports, if the project's folder can be written.
void noteExport(const Workspace& workspace);

}  // namespace maquette
