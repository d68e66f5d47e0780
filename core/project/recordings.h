#pragma once

#include "core/project/project.h"

namespace maquette {

/// The frames of the depth-camera recording in a folder, in the order of time and not yet hashed; none if it
/// holds no recording. A frame is its depth image, with the companions "color" and "intrinsics" where there
/// are such files, and the facts "time" and "layout" (tum, 7-scenes or folders). For a phone's export it
/// returns what `findPhoneInputs` does. It throws the Errors `bad_list`, `bad_depth` and `bad_export`. A
/// frame that a list names is returned even if its file is missing. Until `mergeInputs` names it, its capture
/// is its recording's folder.
[[nodiscard]] std::vector<Input> findRecording(const std::filesystem::path& path);

/// Gives the frames that have no intrinsics file the one that now lies with their recording, if any.
void findAddedIntrinsics(std::vector<Input>& inputs);

}  // namespace maquette
