#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/flight_log.h"
#include "core/io/text_file.h"
#include "core/project/photo_search.h"
#include "core/project/sorting.h"
#include "core/project/video_frames.h"

namespace maquette::sorting {
namespace {

namespace fs = std::filesystem;

bool isPreview(const File* video) {
    const std::string extension = extensionOf(video->path);
    return extension == ".lrv" || extension == ".lrf" || video->stem.starts_with("lrv_") ||
           video->stem.ends_with("_proxy");
}

/// What a preview's name shares with its video's. GoPro's GL010123 goes with GX010123 or GH010123.
std::string footageOf(const File& video) {
    const std::string& stem = video.stem;
    const std::size_t first = stem.find_first_of("0123456789");
    return first < stem.size() ? stem.substr(first, stem.find_last_of("0123456789") + 1 - first)
                               : stem.substr(0, stem.rfind("_proxy"));
}

void sortPreviews(Pool& pool) {
    std::set<std::string> whole;
    for (const File* video : pool.with(Role::Video))
        if (!isPreview(video)) whole.insert(footageOf(*video));
    Files alone;
    for (File* video : whole.empty() ? Files() : pool.with(Role::Video)) {
        if (!isPreview(video) || video->isRuled) continue;
        video->become(Role::Reduced, "It is a camera's preview of a video.");
        if (!whole.contains(footageOf(*video))) alone.push_back(video);
    }
    pool.doubt(alone,
               "{} is a camera's preview, and is passed over, though its video is not there. Copy the video, "
               "or give the preview the role \"video\".");
}

/// In a folder that has enough photos for a model, they are the capture.
void sortClips(Pool& pool) {
    std::map<std::size_t, std::size_t> photosAt;
    std::set<std::pair<fs::path, std::string>> stills;
    for (const File* photo : pool.with(Role::Photo)) {
        ++photosAt[photo->place];
        stills.emplace(photo->path.parent_path(), photo->stem);
    }
    Files apart;
    for (File* video : pool.with(Role::Video)) {
        const bool isLive = stills.contains({video->path.parent_path(), video->stem});
        if (video->isRuled || (video->isNamed ? !isLive || stills.size() < kFewestOfACapture
                                              : photosAt[video->place] < kFewestOfACapture))
            continue;
        video->become(Role::Other, isLive ? "It is the clip that a phone saves with a photo."
                                          : "It is a video among photos.");
        if (!isLive) apart.push_back(video);
    }
    pool.doubt(apart,
               "The video {} lies among photos, and is passed over. To use its frames too, give it the role "
               "\"video\".");
}

/// A video that is named by itself still has the subtitles beside it.
void findFlightLogs(Pool& pool) {
    constexpr std::size_t kTellingBytes = 4 << 20;  // A drone may have no fix at first.
    std::map<fs::path, File*> byPath;
    for (File& file : pool.files) byPath[file.path] = &file;
    Files unread;
    for (File* video : pool.with(Role::Video)) {
        for (const char* extension : {".srt", ".SRT"}) {
            const fs::path path = fs::path(video->path).replace_extension(extension);
            File* const listed = byPath.contains(path) ? byPath.at(path) : nullptr;
            if (listed != nullptr && listed->isRuled && listed->role != Role::Positions) continue;
            const std::string text = decodeText(startOf(path, kTellingBytes), path);
            if (!FlightLog(text).empty())
                video->companions[kPositionsCompanion] = path;
            else if (const std::string words = lowerCase(text);
                     words.find("latitude") != std::string::npos || words.find("gps") != std::string::npos)
                unread.push_back(video);
        }
    }
    pool.doubt(unread,
               "The subtitles of {} speak of GPS, but give no position in a known form, so its frames have "
               "none. Give them positions with gps.file.");
}

}  // namespace

void sortVideos(Pool& pool) {
    sortPreviews(pool);
    sortClips(pool);
    findFlightLogs(pool);
}

}  // namespace maquette::sorting
