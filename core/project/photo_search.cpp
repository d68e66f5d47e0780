#include "core/project/photo_search.h"

#include <fmt/core.h>

#include <set>

#include "core/base/error.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/project/project_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

constexpr int kDeepestFolder = 32;
constexpr std::size_t kMostFilesSearched = 10 * kMostInputs;

const Names kDevelopedExtensions{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif"};
const Names kRawExtensions{".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw",
                           ".orf", ".rw2", ".raf", ".pef", ".srw"};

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
    return kDevelopedExtensions.contains(extensionOf(path)) || isNamedLikeRaw(path);
}

bool isNamedLikeRaw(const fs::path& path) {
    return kRawExtensions.contains(extensionOf(path));
}

bool isPhoto(const fs::path& path) {
    if (extensionOf(path) == ".thm") return false;  // A camera's preview of a video.
    return isNamedLikePhoto(path) || photoFormatOf(startOf(path, 64)).has_value();
}

std::string startOf(const fs::path& path, std::size_t length) try {
    return readFile(path, length);
} catch (const Error&) {
    return {};
}

}  // namespace maquette
