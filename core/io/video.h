#pragma once

#include <filesystem>
#include <functional>

#include "core/base/image.h"
#include "core/io/video_probe.h"

// Videos, read through the program ffmpeg. It may open the one file and nothing else. The functions throw the
// Errors `no_ffmpeg` and `unreadable`.
namespace maquette {

/// By its first bytes, or by its extension where those say little.
[[nodiscard]] bool isVideo(const std::filesystem::path& path);

/// Every frame in order, upright, grey, and scaled to the given long side. If the video ends early, it
/// returns the words that complete "The video", and else nothing.
[[nodiscard]] std::string readGreyFrames(const std::filesystem::path& video, const VideoFacts& facts,
                                         int longSide,
                                         const std::function<void(const Image<std::uint8_t>&)>& visit);

/// The frames with these numbers, which count from 0 and ascend; upright, at full size and in sRGB. It
/// returns the same.
[[nodiscard]] std::string readFrames(const std::filesystem::path& video, const VideoFacts& facts,
                                     const std::vector<int>& numbers,
                                     const std::function<void(int number, const Image<Rgba8>&)>& visit);

/// Its first track of subtitles as SRT, or empty.
[[nodiscard]] std::string readSubtitles(const std::filesystem::path& video);

}  // namespace maquette
