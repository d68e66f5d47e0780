#include "core/project/recordings.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/io/depth_file.h"
#include "core/io/file.h"
#include "core/io/frame_list.h"
#include "core/io/image_file.h"
#include "core/project/inputs.h"
#include "core/project/phones.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using Names = std::set<std::string>;

const Names kDepthFolders{"depth", "depths", "depth_images"};
const Names kColorFolders{"color", "colour", "rgb", "image", "images"};

struct Streams {
    std::vector<TimedFile> depth, color;
    std::string layout;
    bool arePaired = false;  ///< Each colour image belongs to the depth image of its rank.
};

std::string nameOf(const fs::path& path) {
    return lowerCase(path.filename().string());
}

bool mentions(const fs::path& path, const char* word) {
    return nameOf(path).find(word) != std::string::npos;
}

/// In natural order, without hidden ones.
Paths entriesOf(const fs::path& folder) {
    Paths entries;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
        if (!nameOf(entry.path()).starts_with('.')) entries.push_back(entry.path());
    std::sort(entries.begin(), entries.end());
    std::stable_sort(entries.begin(), entries.end(), [](const fs::path& a, const fs::path& b) {
        return naturallyBefore(a.native(), b.native());
    });
    return entries;
}

fs::path entryNamed(const Paths& entries, const Names& names) {
    const auto found = std::find_if(entries.begin(), entries.end(),
                                    [&](const fs::path& entry) { return names.contains(nameOf(entry)); });
    return found == entries.end() ? fs::path() : *found;
}

Paths imagesAmong(Paths entries) {
    std::erase_if(entries, [](const fs::path& entry) { return !isNamedLikeFrame(entry); });
    return entries;
}

/// By most of a few files, so that a broken one decides nothing.
bool areDepthImages(const Paths& images) {
    constexpr std::size_t kVoters = 5;
    int votes = 0;
    for (std::size_t i = 0; i < images.size(); i += ceilDiv(images.size(), kVoters)) {
        try {
            votes += canHoldDepths(images[i]) ? 1 : -1;
        } catch (const Error&) {
            // The stage that needs the file reports it, with the cause.
        }
    }
    return votes > 0;
}

/// A depth image has holes of exactly 0 and nothing close to 0; a grey photo fades into its blacks.
bool looksLikeDepth(const fs::path& image) {
    constexpr int kMostMedianOverNearest = 10;
    try {
        std::vector<std::uint16_t> values = readDepthImage(image).pixels;
        if (std::erase(values, 0) == 0 || values.empty()) return false;
        return kMostMedianOverNearest * std::ranges::min(values) > median(values);
    } catch (const Error&) {
        return false;
    }
}

/// "frame-0012.depth" has "12"; "1305031102.160407" is one number.
std::vector<std::string> numbersIn(const std::string& name) {
    constexpr const char* kDigits = "0123456789";
    std::vector<std::string> numbers;
    for (std::size_t begin = name.find_first_of(kDigits); begin < name.size();) {
        std::size_t end = minOf(name.find_first_not_of(kDigits, begin), name.size());
        while (begin + 1 < end && name[begin] == '0') ++begin;
        if (end < name.size() && name[end] == '.' && name.find_first_of(kDigits, end) == end + 1)
            end = minOf(name.find_first_not_of(kDigits, end + 1), name.size());
        numbers.push_back(name.substr(begin, end - begin));
        begin = name.find_first_of(kDigits, end);
    }
    return numbers;
}

void sortByTime(std::vector<TimedFile>& files) {
    std::stable_sort(files.begin(), files.end(),
                     [](const auto& a, const auto& b) { return a.time < b.time; });
}

/// Stamps each file with the first number of its name that tells all the files apart, or else with its rank.
std::vector<TimedFile> stampedByName(const Paths& images) {
    constexpr std::size_t kMostNumbers = 8;
    std::vector<TimedFile> files;
    for (std::size_t place = 0; place < kMostNumbers; ++place) {
        std::set<double> times;
        files.clear();
        for (const fs::path& image : images) {
            const std::vector<std::string> numbers = numbersIn(image.stem().string());
            if (place >= numbers.size()) continue;
            files.push_back({numbers[place], parseNumber(numbers[place]).value_or(0), image});
            times.insert(files.back().time);
        }
        if (times.size() < files.size() || 2 * files.size() <= images.size()) continue;
        sortByTime(files);
        return files;
    }
    files.clear();
    for (const fs::path& image : images)
        files.push_back({std::to_string(files.size()), double(files.size()), image});
    return files;
}

std::vector<std::vector<TimedFile>> rowsOf(const Paths& entries, const Names& names) {
    const fs::path list = entryNamed(entries, names);
    return list.empty() ? std::vector<std::vector<TimedFile>>() : readFrameList(list);
}

bool isThere(const TimedFile& file) {
    std::error_code ignored;
    return fs::is_regular_file(file.path, ignored);
}

/// The first image of each line, once.
std::vector<TimedFile> readList(const Paths& entries, const Names& names) {
    std::vector<TimedFile> files;
    std::set<fs::path> seen;
    for (const std::vector<TimedFile>& row : rowsOf(entries, names))
        if (seen.insert(row.front().path).second) files.push_back(row.front());
    sortByTime(files);
    return files;
}

/// Each line pairs a depth image with a colour image, in either order. Empty if it names no depth images.
Streams readAssociations(const Paths& entries) {
    const auto rows =
        rowsOf(entries, {"associations.txt", "association.txt", "associate.txt", "associated.txt"});
    for (const std::size_t column : {1, 0}) {
        Streams streams{.layout = "tum"};
        Paths depths;
        std::map<fs::path, fs::path> colors;
        for (const std::vector<TimedFile>& row : rows) {
            if (row.size() < 2 || !colors.emplace(row[column].path, row[1 - column].path).second) continue;
            streams.depth.push_back(row[column]);
            depths.push_back(row[column].path);
        }
        if (!areDepthImages(depths)) continue;
        sortByTime(streams.depth);
        for (const TimedFile& depth : streams.depth)
            streams.color.push_back({depth.stamp, depth.time, colors.at(depth.path)});
        streams.arePaired = true;
        return streams;
    }
    return {};
}

Streams streamsOf(const Paths& depth, const Paths& color) {
    Streams streams{stampedByName(depth), stampedByName(color), "folders"};
    if (streams.depth.front().stamp.find('.') != std::string::npos) streams.layout = "tum";
    if (nameOf(depth.front()).ends_with(".depth.png")) streams.layout = "7-scenes";
    return streams;
}

/// In the folder or in its `intrinsic` folder; the depth camera's rather than the colour camera's.
fs::path intrinsicsFile(const Paths& entries) {
    Paths candidates = entries;
    if (const fs::path inner = entryNamed(entries, {"intrinsic", "intrinsics"}); !inner.empty())
        for (const fs::path& entry : entriesOf(inner)) candidates.push_back(entry);
    static const Names plainNames{
        "k.txt",           "cam_k.txt",         "camera.json",           "camera.txt",
        "calibration.txt", "camera_matrix.txt", "camera_primesense.json"};
    std::erase_if(candidates, [](const fs::path& path) {
        const bool isText = nameOf(path).ends_with(".txt") || nameOf(path).ends_with(".json");
        return !isText || !(mentions(path, "intrinsic") || plainNames.contains(nameOf(path)));
    });
    std::stable_partition(candidates.begin(), candidates.end(),
                          [](const fs::path& path) { return mentions(path, "depth"); });
    return candidates.empty() ? fs::path() : candidates.front();
}

/// Depths that were saved as pictures have lost their scale, and their colour images alone would make a model
/// without one. Pictures of depth beside a plain folder of photos are no recording.
void refuseDepthPictures(const Paths& entries) {
    const fs::path folder = entryNamed(entries, kDepthFolders);
    const bool isRecording =
        !entryNamed(entries, {"color", "colour", "rgb"}).empty() || !intrinsicsFile(entries).empty();
    if (folder.empty() || !isRecording || imagesAmong(entriesOf(folder)).empty()) return;
    throw Error(
        {.code = "bad_depth",
         .subject = folder.string(),
         .cause =
             "the depth images must be 16-bit PNGs or TIFFs, or floats in TIFF or EXR, and these are not",
         .remedy = "Save the depths again with all their bits. For a model without a scale, name the folder "
                   "of colour images alone."});
}

Streams findStreams(const Paths& entries) {
    const auto imagesIn = [&](const Names& folders) {
        const fs::path folder = entryNamed(entries, folders);
        return folder.empty() ? Paths() : imagesAmong(entriesOf(folder));
    };
    if (Streams paired = readAssociations(entries); paired.arePaired) return paired;
    Streams listed{readList(entries, {"depth.txt"}), {}, "tum"};
    if (std::ranges::any_of(listed.depth, isThere)) {
        listed.color = readList(entries, {"rgb.txt", "color.txt"});
        if (listed.color.empty()) listed.color = stampedByName(imagesIn(kColorFolders));
        return listed;
    }
    if (const Paths depth = imagesIn(kDepthFolders); areDepthImages(depth)) {
        for (const char* list : {"depth.txt", "associations.txt"})
            if (const fs::path path = entryNamed(entries, {list}); !path.empty())
                throw Error({.code = "bad_list",
                             .subject = path.string(),
                             .cause = "it names none of the depth images beside it",
                             .remedy = "Give each line a time and an image's path from this folder, or move "
                                       "the list away."});
        return streamsOf(depth, imagesIn(kColorFolders));
    }
    refuseDepthPictures(entries);
    const Paths images = imagesAmong(entries);
    Paths depth, color;
    for (const fs::path& image : images) (mentions(image, "depth") ? depth : color).push_back(image);
    // A stray depth image among photos makes no recording.
    if (2 * depth.size() > color.size() && areDepthImages(depth)) return streamsOf(depth, color);
    if (areDepthImages(images) &&
        (mentions(images.front().parent_path(), "depth") ||
         (extensionOf(images.front()) == ".png" && looksLikeDepth(images[images.size() / 2]))))
        return streamsOf(images, {});
    return {};
}

/// For each depth image the colour image nearest in time, or an empty path if none is near.
Paths colorsFor(const Streams& streams) {
    constexpr double kNearSteps = 0.75;  // The nearest is at most half a step off, unless it was dropped.
    const std::vector<TimedFile>&depth = streams.depth, &color = streams.color;
    std::vector<double> steps{0};
    for (std::size_t i = 1; i < depth.size(); ++i) steps.push_back(depth[i].time - depth[i - 1].time);
    std::sort(steps.begin(), steps.end());
    const double tolerance = depth.size() > 1 ? kNearSteps * steps[steps.size() / 2] : HUGE_VAL;
    Paths paths(depth.size());
    for (std::size_t i = 0, nearest = 0; i < depth.size() && !color.empty(); ++i) {
        const auto gap = [&](std::size_t index) { return std::abs(color[index].time - depth[i].time); };
        while (nearest + 1 < color.size() && gap(nearest + 1) <= gap(nearest)) ++nearest;
        if (gap(nearest) <= tolerance) paths[i] = color[nearest].path;
    }
    // Streams that are numbered by different clocks pair up by rank.
    const std::size_t unpaired = std::count(paths.begin(), paths.end(), fs::path());
    if (streams.arePaired || (2 * unpaired > depth.size() && color.size() == depth.size()))
        for (std::size_t i = 0; i < depth.size(); ++i) paths[i] = color[i].path;
    return paths;
}

std::vector<Input> framesIn(const fs::path& folder, const fs::path& root, int levelsLeft) {
    if (std::vector<Input> phone = findPhoneInputs(folder, root); !phone.empty()) return phone;
    const Paths entries = entriesOf(folder);
    const Streams streams = findStreams(entries);
    std::vector<Input> frames;
    if (streams.depth.empty()) {
        // An unpacked archive is a folder of nothing but recordings.
        std::error_code ignored;
        for (const fs::path& entry : levelsLeft > 0 && imagesAmong(entries).empty() ? entries : Paths()) {
            if (!fs::is_directory(entry, ignored) || entry.extension() == ".maquette") continue;
            const std::vector<Input> inner = framesIn(entry, root, levelsLeft - 1);
            if (inner.empty()) return {};
            frames.insert(frames.end(), inner.begin(), inner.end());
        }
        return frames;
    }
    fs::path intrinsics = intrinsicsFile(entries);
    if (intrinsics.empty() && streams.layout == "7-scenes")  // Its sequences share one file.
        intrinsics = entryNamed(entriesOf(folder.parent_path()), {"camera-intrinsics.txt"});
    const Paths colors = colorsFor(streams);
    for (const TimedFile& depth : streams.depth) {
        Input frame{.name = depth.path.lexically_proximate(root).generic_string(),
                    .path = depth.path,
                    .kind = "rgbd",
                    .capture = folder.string(),
                    .facts = {{"time", depth.stamp}, {"layout", streams.layout}}};
        if (!colors[frames.size()].empty()) frame.companions["color"] = colors[frames.size()];
        if (!intrinsics.empty()) frame.companions["intrinsics"] = intrinsics;
        frames.push_back(std::move(frame));
    }
    return frames;
}

}  // namespace

void findAddedIntrinsics(std::vector<Input>& inputs) {
    std::map<fs::path, fs::path> byFolder;
    std::map<fs::path, bool> exists;
    for (Input& frame : inputs) {
        if (frame.kind != "rgbd" || phoneLensOf(frame).fx > 0) continue;
        if (const auto known = frame.companions.find("intrinsics"); known != frame.companions.end()) {
            const auto [entry, isNew] = exists.try_emplace(known->second);
            if (std::error_code ignored; isNew) entry->second = fs::exists(known->second, ignored);
            if (entry->second) continue;
        }
        const fs::path folder = frame.path.parent_path();
        const auto [entry, isNew] = byFolder.try_emplace(folder);
        if (isNew)
            entry->second = intrinsicsFile(
                entriesOf(kDepthFolders.contains(nameOf(folder)) ? folder.parent_path() : folder));
        if (!entry->second.empty()) frame.companions["intrinsics"] = entry->second;
    }
}

std::vector<Input> findRecording(const fs::path& path) {
    constexpr int kLevelsOfAnArchive = 2;
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error) return {};
    if (nameOf(real) != "depth.txt" && !kDepthFolders.contains(nameOf(real)))
        return framesIn(real, real, kLevelsOfAnArchive);
    return framesIn(real.parent_path(), real.parent_path(), 0);
}

}  // namespace maquette
