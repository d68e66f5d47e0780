#include "core/project/video_frames.h"

#include <fmt/core.h>

#include <set>

#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/text_file.h"
#include "core/io/video.h"
#include "core/project/file_hash.h"
#include "core/project/hash.h"
#include "core/project/input_contents.h"
#include "core/project/phones.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// Written last, with the number of frames, so that a folder left by an interrupted run is not trusted.
constexpr const char* kCountFile = "count.txt";
constexpr const char* kEndsEarly = "ends_early";

std::set<fs::path> framesIn(const fs::path& folder) {
    std::set<fs::path> frames;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
        if (const std::string stem = entry.path().stem();
            entry.path().extension() == ".jpg" && stem.size() >= 6 &&
            stem.find_first_not_of("0123456789") == std::string::npos)
            frames.insert(entry.path());
    return frames;
}

bool isComplete(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_regular_file(folder / kCountFile, ignored) &&
           readFile(folder / kCountFile, 16) == std::to_string(framesIn(folder).size());
}

/// Returns what `readFrames` does. A video that ends early is not marked as complete, and so is read again.
std::string saveFrames(const Input& video, const fs::path& folder) {
    const VideoFacts facts = probeVideo(video.path);
    FrameChooser chooser;
    const std::string choosing =
        readGreyFrames(video.path, facts, FrameChooser::kLongSide,
                       [&](const Image<std::uint8_t>& frame) { chooser.add(frame); });
    const FlightLog log = flightLogOf(video);
    const std::string saving =
        readFrames(video.path, facts, chooser.choose(), [&](int number, const Image<Rgba8>& frame) {
            const double timeS = facts.timeOf(number, chooser.frameCount());
            // The name of a camera keeps the frames of different videos from sharing a lens.
            writeJpeg(folder / fmt::format("{:06}.jpg", number), frame,
                      {.quality = 95,
                       .model = "video " + video.hash.substr(0, 8),
                       .gps = log.positionAt(timeS),
                       .timeS = facts.startS + timeS});
        });
    if (choosing.empty() && saving.empty())
        writeFile(folder / kCountFile, std::to_string(framesIn(folder).size()));
    syncFolder(folder);
    return saving.empty() ? choosing : saving;
}

}  // namespace

std::vector<Input> withVideosAsFrames(const std::vector<Input>& inputs, const fs::path& projectFolder,
                                      int chooserVersion) {
    std::vector<Input> result;
    std::set<fs::path> prefixes;
    for (const Input& input : inputs) {
        if (!isVideo(input.path)) {
            result.push_back(input);
            continue;
        }
        const fs::path folder =
            projectFolder / kVideoFramesFolder /
            (chooserVersion > 1 ? fmt::format("{}-{}", input.hash, chooserVersion) : input.hash);
        SettingValues facts;
        if (const std::string end = isComplete(folder) ? "" : saveFrames(input, folder); !end.empty())
            // A fact must be UTF-8, and the same each time. A message may be neither.
            facts[kEndsEarly] = end.substr(0, end.find(" ("));
        fs::path prefix = fs::path(input.name).replace_extension();
        if (!prefixes.insert(prefix).second) prefix = input.name;
        for (const fs::path& frame : framesIn(folder))
            result.push_back(
                {.name = (prefix / frame.filename()).generic_string(), .path = frame, .facts = facts});
    }
    takeColorsFromVideos(result, projectFolder);
    refreshHashes(result);
    return result;
}

std::vector<fs::path> saveVideoFrames(const fs::path& video, const std::vector<int>& numbers,
                                      const fs::path& projectFolder) {
    std::string hash = hashOfFile(video);
    for (const int number : numbers) hash = hashOf({hash, std::to_string(number)});
    const fs::path folder = projectFolder / kVideoFramesFolder / hash;
    const auto fileOf = [&](int number) { return folder / fmt::format("{:06}.jpg", number); };
    if (!isComplete(folder)) {
        const auto save = [&](int number, const Image<Rgba8>& frame) { writeJpeg(fileOf(number), frame); };
        if (readFrames(video, probeVideo(video), numbers, save).empty())
            writeFile(folder / kCountFile, std::to_string(framesIn(folder).size()));
        syncFolder(folder);
    }
    std::vector<fs::path> files;
    for (const int number : numbers) files.push_back(fileOf(number));
    return files;
}

std::vector<fs::path> savedFilesOfVideo(const fs::path& folder) {
    std::error_code error, ignored;
    const fs::file_time_type finished = fs::last_write_time(folder / kCountFile, error);
    std::vector<fs::path> files;
    // Copying a project shuffles the times, within a short while.
    constexpr std::chrono::seconds kCopying{30};
    for (const fs::path& frame : framesIn(folder))
        if (error || fs::last_write_time(frame, ignored) < finished + kCopying) files.push_back(frame);
    if (files.size() == framesIn(folder).size()) files.push_back(folder / kCountFile);
    return files;
}

FlightLog flightLogOf(const Input& video) {
    const auto file = video.companions.find(kPositionsCompanion);
    return FlightLog(file == video.companions.end()
                         ? readSubtitles(video.path)
                         : decodeText(readAtMost(file->second, FlightLog::kMostBytes), file->second));
}

Warning shortVideoWarning(const std::string& name, const std::string& end) {
    return {"short_video", fmt::format("The video {} {}, so its last frames are missing. Copy it again if it "
                                       "is cut off, and add it again.",
                                       name, end)};
}

std::vector<Warning> videoWarnings(const Project& project) {
    const InputEdits edits(project);
    std::map<fs::path, std::string> ends;
    for (const Input& input : project.inputs)
        if (input.facts.contains(kEndsEarly) && edits.stateOf(input.name) == InputState::Enabled)
            ends[fs::path(input.name).parent_path()] = input.facts.at(kEndsEarly);
    std::vector<Warning> warnings;
    for (const auto& [name, end] : ends) warnings.push_back(shortVideoWarning(name, end));
    return warnings;
}

bool isFrameOf(const Input& frame, const Input& video) {
    const fs::path folder = frame.path.parent_path();
    return folder.parent_path().filename() == kVideoFramesFolder && !video.hash.empty() &&
           folder.filename().string().starts_with(video.hash);
}

}  // namespace maquette
