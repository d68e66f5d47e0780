#include "core/io/video.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <set>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/video_probe.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxSide = 16'384;

std::vector<std::string> ffmpegCommand(const fs::path& video, const std::string& filters, bool grey) {
    std::vector<std::string> words = videoArguments(video);
    words.insert(words.begin(), {"ffmpeg", "-nostdin"});
    words.insert(words.end(), {"-map", "0:V:0", "-vf", filters});
    words.insert(words.end(), {"-fps_mode", "passthrough", "-pix_fmt", grey ? "gray" : "rgb24"});
    words.insert(words.end(), {"-c:v", grey ? "pgm" : "ppm", "-f", "image2pipe", "pipe:1"});
    return words;
}

/// A running ffmpeg that sends frames in the PGM or PPM format.
class FramePipe {
public:
    FramePipe(fs::path video, const std::string& filters, bool grey)
        : video_(std::move(video)), ffmpeg_(ffmpegCommand(video_, filters, grey)) {
        requireStarted(ffmpeg_, "ffmpeg", video_);
    }

    /// False at the end. A video that breaks off gives the frames before the break.
    template <class Pixel>
    bool next(Image<Pixel>& frame) {
        int width = 0, height = 0;
        if (std::fscanf(ffmpeg_.output(), "P%*1d %5d %5d 255%*c", &width, &height) == 2) {
            if (width < 1 || height < 1 || maxOf(width, height) > kMaxSide)
                reject("its frames are too large");
            if (frame.width != width || frame.height != height) frame = {width, height};
            if (std::fread(frame.pixels.data(), sizeof(Pixel), frame.pixels.size(), ffmpeg_.output()) ==
                frame.pixels.size())
                return anyFrame_ = true;
        }
        if (!anyFrame_) reject("ffmpeg finds no frames in it (" + firstMessage() + ")");
        return false;
    }

private:
    std::string firstMessage() {
        const std::string text = ffmpeg_.firstMessage();
        return std::string(trimmed(text.substr(text.starts_with('[') ? text.find(']') + 1 : 0)));
    }

    [[noreturn]] void reject(const std::string& cause) const {
        throw Error({.code = "unreadable",
                     .subject = video_.string(),
                     .cause = cause,
                     .remedy = "Copy the video again, or save it as MP4."});
    }

    fs::path video_;
    ChildProcess ffmpeg_;
    bool anyFrame_ = false;
};

/// An expression that is true for the given frames. It is a tree, since ffmpeg limits the depth.
std::string isOneOf(std::span<const int> numbers) {
    if (numbers.size() == 1) return fmt::format("eq(n,{})", numbers[0]);
    const std::size_t half = numbers.size() / 2;
    return fmt::format("if(lt(n,{}),{},{})", numbers[half], isOneOf(numbers.first(half)),
                       isOneOf(numbers.subspan(half)));
}

}  // namespace

bool isVideo(const fs::path& path) {
    static const std::set<std::string> extensions{".mp4",  ".mov", ".m4v", ".mkv",
                                                  ".webm", ".avi", ".mts", ".m2ts"};
    std::string start;
    try {
        start = readFile(path, 64);
    } catch (const Error&) {
        return false;
    }
    if (photoFormatOf(start)) return false;
    if (extensions.contains(extensionOf(path))) return true;
    return start.size() >= 12 && (start.starts_with("\x1a\x45\xdf\xa3") || start.substr(8, 4) == "AVI " ||
                                  (start.substr(4, 4) == "ftyp" && start.substr(8, 3) != "M4A"));
}

void readGreyFrames(const fs::path& video, int longSide,
                    const std::function<void(const Image<std::uint8_t>&)>& visit) {
    FramePipe pipe(
        video, fmt::format("scale={0}:{0}:force_original_aspect_ratio=decrease:flags=area", longSide), true);
    for (Image<std::uint8_t> frame; pipe.next(frame);) visit(frame);
}

void readFrames(const fs::path& video, const std::vector<int>& numbers,
                const std::function<void(int, const Image<Rgba8>&)>& visit) {
    if (numbers.empty()) return;
    // Camcorders interlace their frames, and some have pixels that are not square.
    FramePipe pipe(video, "yadif=deint=interlaced,select='" + isOneOf(numbers) + "',scale=iw*sar:ih", false);
    Image<std::array<std::uint8_t, 3>> packed;
    for (const int number : numbers) {
        if (!pipe.next(packed)) return;
        Image<Rgba8> frame(packed.width, packed.height);
        for (std::size_t i = 0; i < frame.pixels.size(); ++i)
            frame.pixels[i] = {packed.pixels[i][0], packed.pixels[i][1], packed.pixels[i][2], 255};
        visit(number, frame);
    }
}

}  // namespace maquette
