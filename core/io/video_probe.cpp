#include "core/io/video_probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/exif.h"

namespace maquette {
namespace {

using Json = nlohmann::json;

std::string textAt(const Json& json, const char* pointer) {
    const Json::json_pointer place(pointer);
    return json.contains(place) && json.at(place).is_string() ? json.at(place).get<std::string>() : "";
}

double rateOf(const std::string& fraction) {
    const std::size_t bar = fraction.find('/');
    const double below = bar < fraction.size() ? parseNumber(fraction.substr(bar + 1)).value_or(0) : 0;
    return below > 0 ? parseNumber(fraction.substr(0, bar)).value_or(0) / below : 0;
}

std::vector<double> timesOf(const Json& packets) {
    std::vector<double> times;
    for (const Json& packet : packets)
        // A trimmed video keeps the frames before its start, marked to be discarded.
        if (const auto time = parseNumber(textAt(packet, "/pts_time"));
            time && textAt(packet, "/flags").find('D') == std::string::npos)
            times.push_back(*time);
    std::ranges::sort(times);
    const double first = times.empty() ? 0 : times.front();
    for (double& time : times) time -= first;
    return times;
}

}  // namespace

double VideoFacts::timeOf(int frame, int frameCount) const {
    constexpr double kUsualFramesPerS = 30;
    if (frameCount == int(frameTimesS.size())) return frameTimesS.at(frame);
    return frame / (framesPerS > 0 ? framesPerS : kUsualFramesPerS);
}

VideoFacts probeVideo(const std::filesystem::path& video) {
    constexpr const char* kEntries =
        "stream=avg_frame_rate,duration,color_transfer,color_primaries:format=duration:"
        "format_tags=creation_time:packet=pts_time,flags";
    std::vector<std::string> words{"ffprobe", "-of",           "json=compact=1", "-select_streams",
                                   "V:0",     "-show_entries", kEntries};
    std::ranges::move(videoArguments(video), std::back_inserter(words));
    ChildProcess ffprobe(words);
    requireStarted(ffprobe, "ffprobe", video);
    const Json json = Json::parse(ffprobe.readAll(), nullptr, false);
    if (!json.is_object()) return {};
    return {.startS = secondsOf(textAt(json, "/format/tags/creation_time")).value_or(0),
            .framesPerS = rateOf(textAt(json, "/streams/0/avg_frame_rate")),
            .durationS = parseNumber(textAt(json, "/streams/0/duration"))
                             .value_or(parseNumber(textAt(json, "/format/duration")).value_or(0)),
            .transfer = textAt(json, "/streams/0/color_transfer"),
            .primaries = textAt(json, "/streams/0/color_primaries"),
            .frameTimesS = timesOf(json.value("packets", Json::array()))};
}

std::vector<std::string> videoArguments(const std::filesystem::path& video) {
    // Without the two lists, a playlist that is named like a video could make it open other files or hosts.
    return {"-loglevel",
            "error",
            "-protocol_whitelist",
            "file",
            "-format_whitelist",
            "mov,matroska,avi,mpegts",
            "-i",
            "file:" + std::filesystem::absolute(video).string()};
}

void requireStarted(const ChildProcess& process, const char* program, const std::filesystem::path& video) {
    if (process.started()) return;
    throw Error({.code = "no_ffmpeg",
                 .subject = video.string(),
                 .cause = fmt::format("a video needs the program {}, which is not installed", program),
                 .remedy = "Install it (on Debian or Ubuntu: sudo apt install ffmpeg), or give photos."});
}

}  // namespace maquette
