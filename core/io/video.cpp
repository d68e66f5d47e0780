#include "core/io/video.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <set>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/flight_log.h"
#include "core/io/image_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxSide = 16'384;  ///< Twice that of 8K.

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
        if (anyFrame_) return false;
        const std::string message = firstMessage();
        if (message.starts_with("Unrecognized option") || message.starts_with("No such filter"))
            throw Error({.code = "no_ffmpeg",
                         .subject = video_.string(),
                         .cause = "the installed ffmpeg is too old, or lacks a part (" + message + ")",
                         .remedy = "Install release 5.1 or later, built with zimg, as that of Debian 12 and "
                                   "Ubuntu 24.04 is."});
        reject("ffmpeg finds no frames in it (" + message + ")");
    }

    /// After the last frame.
    [[nodiscard]] bool succeeded() { return ffmpeg_.succeeded(); }

    std::string firstMessage() {
        const std::string text = ffmpeg_.firstMessage();
        return std::string(trimmed(text.substr(text.starts_with('[') ? text.find(']') + 1 : 0)));
    }

private:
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

/// Further filters, which bring HDR and wide colours to sRGB.
std::string colorFilters(const VideoFacts& facts) {
    // Paper white is at 203 nits in both kinds of HDR. Light is kept as it is up to the knee, and from there
    // to 1000 nits it is pressed into what is left. The peak is fixed, so that all frames get one curve.
    constexpr double kWhiteNits = 203, kPeakNits = 1000, kKnee = 0.6;
    if (facts.transfer == "arib-std-b67" || facts.transfer == "smpte2084")
        return fmt::format(
            ",zscale=min=2020_ncl:pin={}:tin={}:t=linear:npl={},format=gbrpf32le,zscale=p=bt709,"
            "tonemap=mobius:param={}:peak={}:desat=0,zscale=t=iec61966-2-1,format=gbrp",
            facts.primaries == "smpte432" ? "smpte432" : "bt2020", facts.transfer, kWhiteNits, kKnee,
            kPeakNits / kWhiteNits);
    if (facts.primaries != "bt2020" && facts.primaries != "smpte432") return "";
    return fmt::format(",format=gbrp,zscale=pin={}:tin=iec61966-2-1:p=bt709:t=iec61966-2-1", facts.primaries);
}

std::string endsAt(double timeS, const VideoFacts& facts, const std::string& message) {
    return fmt::format("could be read for only {:.1f} of its {:.1f} seconds ({})", timeS, facts.durationS,
                       message.empty() ? "ffmpeg was stopped" : message);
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

std::string readGreyFrames(const fs::path& video, const VideoFacts& facts, int longSide,
                           const std::function<void(const Image<std::uint8_t>&)>& visit) {
    FramePipe pipe(
        video, fmt::format("scale={0}:{0}:force_original_aspect_ratio=decrease:flags=area", longSide), true);
    int count = 0;
    for (Image<std::uint8_t> frame; pipe.next(frame); ++count) visit(frame);
    const bool succeeded = pipe.succeeded();
    const std::string message = pipe.firstMessage();
    // ffmpeg takes a cut for the end, with a message. A duration alone proves nothing, since it may be the
    // sound's.
    constexpr int kSpareFrames = 2;
    const double reachedS = facts.timeOf(count - 1, count);
    const bool isShort = reachedS + facts.timeOf(1 + kSpareFrames, -1) < facts.durationS;
    const bool isCut = isShort && (!message.empty() || count < int(facts.frameTimesS.size()));
    return succeeded && !isCut ? "" : endsAt(reachedS, facts, message);
}

std::string readFrames(const fs::path& video, const VideoFacts& facts, const std::vector<int>& numbers,
                       const std::function<void(int, const Image<Rgba8>&)>& visit) {
    if (numbers.empty()) return {};
    // Camcorders interlace their frames, and some have pixels that are not square.
    FramePipe pipe(
        video,
        "yadif=deint=interlaced,select='" + isOneOf(numbers) + "'" + colorFilters(facts) + ",scale=iw*sar:ih",
        false);
    Image<std::array<std::uint8_t, 3>> packed;
    for (const int number : numbers) {
        if (!pipe.next(packed)) return endsAt(facts.timeOf(number, -1), facts, pipe.firstMessage());
        Image<Rgba8> frame(packed.width, packed.height);
        for (std::size_t i = 0; i < frame.pixels.size(); ++i)
            frame.pixels[i] = {packed.pixels[i][0], packed.pixels[i][1], packed.pixels[i][2], 255};
        visit(number, frame);
    }
    return {};
}

std::string readSubtitles(const fs::path& video) {
    std::vector<std::string> words = videoArguments(video);
    words.insert(words.begin(), {"ffmpeg", "-nostdin"});
    words.insert(words.end(),
                 {"-map", "0:s:0", "-fs", std::to_string(FlightLog::kMostBytes), "-f", "srt", "pipe:1"});
    ChildProcess ffmpeg(words);
    requireStarted(ffmpeg, "ffmpeg", video);
    return ffmpeg.readAll();
}

}  // namespace maquette
