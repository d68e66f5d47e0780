#pragma once

#include "core/base/error.h"
#include "core/io/flight_log.h"
#include "core/project/frame_choice.h"
#include "core/project/project.h"

namespace maquette {

/// Within a project. It has a folder of frames for each video, named by the video's hash and, from the
/// second on, the chooser's version.
inline constexpr const char* kVideoFramesFolder = "video-frames";

/// A video's file of subtitles, from which its frames get their GPS.
inline constexpr const char* kPositionsCompanion = "positions";

/// Replaces each video among the inputs by its chosen frames, which it saves in the project unless they are
/// there already. Frame 120 of "walk.mp4" is named "walk/000120.jpg". Only inputs that the user has just
/// named come here, so opening a project never starts ffmpeg.
[[nodiscard]] std::vector<Input> withVideosAsFrames(const std::vector<Input>& inputs,
                                                    const std::filesystem::path& projectFolder,
                                                    int chooserVersion = FrameChooser::kVersion);

/// Saves the frames with these ascending numbers in the same way, and returns where each is, or would be if
/// the video were long enough.
[[nodiscard]] std::vector<std::filesystem::path> saveVideoFrames(const std::filesystem::path& video,
                                                                 const std::vector<int>& numbers,
                                                                 const std::filesystem::path& projectFolder);

/// What was saved in one of those folders, without what the user has put there or changed since.
[[nodiscard]] std::vector<std::filesystem::path> savedFilesOfVideo(const std::filesystem::path& folder);

/// From that file, or else from the subtitles within the video.
[[nodiscard]] FlightLog flightLogOf(const Input& video);

/// `end` is what `readFrames` has returned.
[[nodiscard]] Warning shortVideoWarning(const std::string& name, const std::string& end);
/// That warning for each video whose frames are in use, and that ended early.
[[nodiscard]] std::vector<Warning> videoWarnings(const Project& project);

[[nodiscard]] bool isFrameOf(const Input& frame, const Input& video);

}  // namespace maquette
