// Images that were made from the photos beside them.
#include <algorithm>
#include <sstream>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/project/parts.h"
#include "core/project/photo_search.h"
#include "core/project/sorting.h"

namespace maquette::sorting {
namespace {

namespace fs = std::filesystem;

/// The images that an OBJ's material file names.
void addTextures(const fs::path& materials, std::set<fs::path>& textures) {
    constexpr std::size_t kMostBytes = 1 << 20;
    std::istringstream lines(startOf(materials, kMostBytes));
    for (std::string whole; std::getline(lines, whole);) {
        const std::string_view line = trimmed(whole);
        if (const std::size_t gap = line.find_first_of(" \t"); line.starts_with("map_") && gap < line.size())
            textures.insert((materials.parent_path() / trimmed(line.substr(gap))).lexically_normal());
    }
}

void sortExports(Pool& pool) {
    std::set<fs::path> folders, exported, textures;
    for (const File& file : pool.files) {
        if (folders.insert(file.path.parent_path()).second)
            exported.merge(exportedFilesIn(file.path.parent_path()));
        if (extensionOf(file.path) == ".mtl") addTextures(file.path, textures);
    }
    for (File& file : pool.files) {
        if (file.isClaimed) continue;
        if (exported.contains(file.path))
            file.become(Role::Export);
        else if (textures.contains(file.path))
            file.become(Role::Model, "It is the texture of a mesh.");
    }
}

/// If nothing else is there, a data set's images are the photos.
void sortDatasets(Pool& pool) {
    constexpr const char* kDatasetMark = R"("generator": "Maquette")";
    std::set<fs::path> folders;
    for (const File& file : pool.files)
        if (file.path.filename() == "transforms.json" &&
            startOf(file.path, 64).find(kDatasetMark) != std::string::npos)
            folders.insert({file.path.parent_path() / "images", file.path.parent_path() / "masks"});
    const auto isInDataset = [&](const File* file) { return folders.contains(file->path.parent_path()); };
    if (const Files photos = pool.with(Role::Photo); !std::ranges::all_of(photos, isInDataset))
        for (File* photo : photos)
            if (isInDataset(photo)) photo->become(Role::Export);
}

/// By the names that COLMAP, OpenSfM, OpenDroneMap and Nerfstudio give such folders.
std::optional<Role> roleOfFolder(const std::string& name) {
    static const std::set<std::string> others{"dense",     "undistorted", "opensfm", "segmentations",
                                              "semantics", "normal",      "normals"};
    if (name == "depth" || name == "depths" || name.starts_with("depths_")) return Role::Depth;
    if (name == "confidence") return Role::Confidence;
    return others.contains(name) || name.starts_with("odm_") ? std::optional(Role::Other) : std::nullopt;
}

/// Anyone may call a folder "normal", so most of its images must also be named after photos outside it.
void sortOutputFolders(Pool& pool) {
    const auto rootOf = [](const File& file) { return file.stem.substr(0, file.stem.find('.')); };
    std::map<std::string, Files> byFolder;
    std::set<std::string> outside;
    for (File* photo : pool.with(Role::Photo)) {
        const auto folder = std::ranges::find_if(
            photo->folders, [](const std::string& name) { return roleOfFolder(name).has_value(); });
        if (folder == photo->folders.end())
            outside.insert(rootOf(*photo));
        else
            byFolder[*folder].push_back(photo);
    }
    for (const auto& [folder, images] : byFolder) {
        const auto twins = std::ranges::count_if(
            images, [&](const File* image) { return outside.contains(rootOf(*image)); });
        const bool isProgramsOwn = folder == "opensfm" || folder.starts_with("odm_");
        if (outside.empty() || (!isProgramsOwn && 2 * twins <= std::ssize(images))) continue;
        for (File* image : images)
            image->become(*roleOfFolder(folder), "Another program has made it for the photos.");
    }
}

}  // namespace

void sortDerived(Pool& pool) {
    sortExports(pool);
    sortDatasets(pool);
    sortOutputFolders(pool);
}

void sortRawTwins(Pool& pool) {
    std::set<std::pair<fs::path, std::string>> developed;
    for (const File* photo : pool.with(Role::Photo))
        if (isNamedLikePhoto(photo->path) && !isNamedLikeRaw(photo->path))
            developed.emplace(photo->path.parent_path(), photo->stem);
    for (File* photo : pool.with(Role::Photo))
        if (isNamedLikeRaw(photo->path) && developed.contains({photo->path.parent_path(), photo->stem}))
            photo->become(Role::Other, "It is the RAW file of a photo beside it.");
}

}  // namespace maquette::sorting
