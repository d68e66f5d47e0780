#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/platform/child_process.h"

namespace maquette {

/// What a video's container says, which takes no decoding.
struct VideoFacts {
    double startS = 0;  ///< When it was recorded, on the camera's clock; 0 if unknown.
    double framesPerS = 0, durationS = 0;
    std::string transfer, primaries;  ///< As ffmpeg names them.
    std::vector<double> frameTimesS;  ///< From the first frame, ascending.

    /// From the first frame. The stored times count if they are as many as the frames that could be decoded.
    [[nodiscard]] double timeOf(int frame, int frameCount) const;
};

/// Through the program ffprobe, which comes with ffmpeg. Throws the Error `no_ffmpeg`. A file that is no
/// video has no facts.
[[nodiscard]] VideoFacts probeVideo(const std::filesystem::path& video);

/// The arguments that let ffmpeg or ffprobe open this file and nothing else.
[[nodiscard]] std::vector<std::string> videoArguments(const std::filesystem::path& video);
/// Throws the Error `no_ffmpeg` unless it has started.
void requireStarted(const ChildProcess& process, const char* program, const std::filesystem::path& video);

}  // namespace maquette
