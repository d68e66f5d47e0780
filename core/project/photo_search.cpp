#include "core/project/photo_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/video.h"
#include "core/project/parts.h"
#include "core/project/project_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

constexpr int kDeepestFolder = 32;
constexpr std::size_t kMostFilesSearched = 10 * kMostInputs;

constexpr const char* kDatasetMark = R"("generator": "Maquette")";

const Names kDevelopedExtensions{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif"};
const Names kRawExtensions{".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw",
                           ".orf", ".rw2", ".raf", ".pef", ".srw"};

std::string startOf(const fs::path& path, std::size_t length) {
    try {
        return readFile(path, length);
    } catch (const Error&) {
        return {};
    }
}

/// A file that is named like a photo counts even if it is broken, so that the user hears of it.
bool isPhoto(const fs::path& path) {
    if (extensionOf(path) == ".thm") return false;  // A camera's preview of a video.
    return isNamedLikePhoto(path) || photoFormatOf(startOf(path, 64)).has_value();
}

void collect(const fs::path& folder, const fs::path& prefix, int depth, std::set<fs::path>& visited,
             std::vector<Input>& found) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || isProject(real) || !visited.insert(real).second) return;
    if (depth > kDeepestFolder)
        throw Error({.code = "bad_folder",
                     .subject = folder.string(),
                     .cause = fmt::format("it lies more than {} folders deep", kDeepestFolder),
                     .remedy = "Name the folders that hold the inputs."});
    const std::set<fs::path> entries(fs::directory_iterator(real, error), fs::directory_iterator{});
    for (const fs::path& entry : entries) {
        const std::string name = entry.filename().string();
        if (name.starts_with('.') || name == "@eaDir") continue;
        if (fs::is_directory(entry, error))
            collect(entry, prefix / name, depth + 1, visited, found);
        else
            found.push_back({.name = (prefix / name).generic_string(), .path = entry});
        if (found.size() > kMostFilesSearched) checkInputCount(found.size(), folder);
    }
}

/// The images that an OBJ's material file names.
void addTextures(const fs::path& materials, std::set<fs::path>& textures) {
    std::istringstream lines(startOf(materials, 1 << 20));
    for (std::string whole; std::getline(lines, whole);) {
        const std::string_view line = trimmed(whole);
        if (const std::size_t gap = line.find_first_of(" \t"); line.starts_with("map_") && gap < line.size())
            textures.insert((materials.parent_path() / trimmed(line.substr(gap))).lexically_normal());
    }
}

/// Drops the images that were made from the photos beside them. If nothing else is there, they are the
/// photos.
void dropDerived(std::vector<Input>& photos, const std::vector<Input>& files) {
    std::set<fs::path> textures, developed, datasets;
    for (const Input& file : files) {
        const fs::path folder = file.path.parent_path();
        if (extensionOf(file.path) == ".mtl") addTextures(file.path, textures);
        if (kDevelopedExtensions.contains(extensionOf(file.path)))
            developed.insert(folder / file.path.stem());
        if (file.path.filename() == "transforms.json" &&
            startOf(file.path, 64).find(kDatasetMark) != std::string::npos)
            datasets.insert({folder / "images", folder / "masks"});
    }
    // A page that is named by itself, as by a shell's pattern, comes without its material file.
    std::set<fs::path> foldersWithPages;
    for (const Input& photo : photos)
        if (photo.name.find("_texture") != std::string::npos)
            foldersWithPages.insert(photo.path.parent_path());
    for (const fs::path& folder : foldersWithPages) textures.merge(exportedFilesIn(folder));
    std::erase_if(photos, [&](const Input& photo) {
        const fs::path& path = photo.path;
        return textures.contains(path) || (kRawExtensions.contains(extensionOf(path)) &&
                                           developed.contains(path.parent_path() / path.stem()));
    });
    const auto isInDataset = [&](const Input& photo) { return datasets.contains(photo.path.parent_path()); };
    if (!std::all_of(photos.begin(), photos.end(), isInDataset)) std::erase_if(photos, isInDataset);
}

}  // namespace

void checkInputCount(std::size_t count, const fs::path& subject) {
    if (count <= kMostInputs) return;
    throw Error({.code = "too_many_inputs",
                 .subject = subject.string(),
                 .cause = fmt::format("it has more than the {} inputs that a project takes", kMostInputs),
                 .remedy = "Name the folder of one capture, or split the capture."});
}

std::vector<Input> filesAt(const fs::path& path) {
    std::error_code error;
    if (!fs::is_directory(path, error))
        return {{.name = path.filename().string(),
                 .path = fs::weakly_canonical(fs::absolute(path).parent_path(), error) / path.filename()}};
    std::vector<Input> files;
    std::set<fs::path> visited;
    collect(path, {}, 0, visited, files);
    return files;
}

bool isNamedLikePhoto(const fs::path& path) {
    return kDevelopedExtensions.contains(extensionOf(path)) || kRawExtensions.contains(extensionOf(path));
}

std::vector<Input> findPhotos(const fs::path& path) {
    const std::vector<Input> files = filesAt(path);
    std::vector<Input> found;
    for (const Input& file : files)
        if (isPhoto(file.path)) found.push_back(file);
    dropDerived(found, files);
    if (!found.empty()) return found;
    for (const Input& file : files)
        if (isVideo(file.path)) found.push_back(file);
    return found;
}

}  // namespace maquette
