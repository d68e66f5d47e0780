#pragma once

#include <filesystem>
#include <functional>

#include "core/base/image.h"

// Videos, read through the program ffmpeg. It may open the one file and nothing else. The functions throw the
// Errors `no_ffmpeg` and `unreadable`.
namespace maquette {

/// By its first bytes, or by its extension where those say little.
[[nodiscard]] bool isVideo(const std::filesystem::path& path);

/// Every frame in order, upright, grey, and scaled to the given long side.
void readGreyFrames(const std::filesystem::path& video, int longSide,
                    const std::function<void(const Image<std::uint8_t>&)>& visit);

/// The frames with these numbers, which count from 0 and ascend; upright and at full size.
void readFrames(const std::filesystem::path& video, const std::vector<int>& numbers,
                const std::function<void(int number, const Image<Rgba8>&)>& visit);

}  // namespace maquette
