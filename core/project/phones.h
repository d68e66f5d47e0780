#pragma once

#include "core/io/phone_export.h"
#include "core/project/project.h"
#include "core/project/roles.h"

namespace maquette {

/// The inputs in a phone's export, named from `root` and not yet hashed; none if the folder is no such
/// export. With depths they are a recording, whose frames have the companions "color" and "confidence", and
/// the facts "lens" and "pose". Without, they are its photos or its video, and an input that supplies their
/// cameras.
[[nodiscard]] std::vector<Input> findPhoneInputs(const std::filesystem::path& folder,
                                                 const std::filesystem::path& root);

/// What a frame's facts say. Its lens has focal lengths of 0 if it is not a phone's.
[[nodiscard]] Pinhole phoneLensOf(const Input& frame);
[[nodiscard]] std::optional<Rigid3d> phonePoseOf(const Input& frame);
[[nodiscard]] bool isPhoneFrame(const Input& frame);
/// How many photos after it have no depth image, and so are not used.
[[nodiscard]] int photosPassedOverAfter(const Input& frame);

/// The export of supplied cameras that are a phone's; else empty.
[[nodiscard]] std::filesystem::path phoneExportOf(const Input& supplied);

/// The files that `findPhoneInputs` has drawn on for these, and that are not among their own.
[[nodiscard]] std::map<std::filesystem::path, Role> rolesInPhoneExports(const std::vector<Input>& found);

/// Saves the colours of the frames that have them in a video in the project, unless they are there already,
/// and makes them their companions. Call `refreshHashes` after it.
void takeColorsFromVideos(std::vector<Input>& inputs, const std::filesystem::path& projectFolder);

}  // namespace maquette
