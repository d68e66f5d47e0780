#include "core/project/copy.h"

#include <algorithm>

#include "core/io/file.h"
#include "core/project/input_contents.h"
#include "core/project/lease.h"
#include "core/project/parts.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "core/project/relink.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPackedFolder = "inputs";

/// For each file, its place within the copy.
using Places = std::map<fs::path, fs::path>;

Project withPaths(Project project, const PathChange& change) {
    for (Input& input : project.inputs) {
        input.path = change(input.path);
        for (auto& [role, path] : input.companions) path = change(path);
    }
    return withFileSettings(std::move(project), change);
}

/// All but the recipe, the hidden files of programs at work, and links.
Places ownFiles(const fs::path& folder, bool withResults) {
    Places places;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        const fs::path place = entry->path().lexically_relative(folder);
        const std::string name = place.filename();
        if (name.starts_with('.') || entry->is_symlink() || (place == "results" && !withResults))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file() && (entry.depth() > 0 || !name.starts_with("project.")))
            places[entry->path()] = place;
    }
    return places;
}

/// They keep their places among each other, which tell what belongs to what.
void addPackedFiles(const Project& project, Places& places) {
    std::set<fs::path> files;
    static_cast<void>(withPaths(project, [&](const fs::path& path) {
        if (std::error_code ignored; !places.contains(path) && fs::is_regular_file(path, ignored))
            files.insert(path);
        return path;
    }));
    if (files.empty()) return;
    fs::path root = files.begin()->parent_path();
    while (root.has_relative_path() && !isWithin(*files.rbegin(), root)) root = root.parent_path();
    // A project that was packed before has such a folder.
    fs::path packed = kPackedFolder;
    for (int number = 2; fs::exists(project.folder / packed); ++number)
        packed = kPackedFolder + ('-' + std::to_string(number));
    for (const fs::path& file : files) places[file] = packed / file.lexically_relative(root.parent_path());
}

fs::path checkedTarget(const fs::path& copy, const fs::path& original) {
    fs::path target = resolved(copy);
    if (std::error_code error;
        fs::exists(target, error) && !(fs::is_directory(target, error) && fs::is_empty(target, error)))
        throw Error({.code = "project_exists",
                     .subject = copy.string(),
                     .cause = "it exists already, and a copy replaces nothing",
                     .remedy = "Choose another name."});
    if (isWithin(target, original))
        refuseOutput(copy, "it lies within the project", "Choose a place outside the project's folder.");
    return target;
}

Copied copyFiles(const Places& places, const fs::path& folder, const std::function<void(float)>& onProgress) {
    double total = 1;
    for (const auto& [file, place] : places) total += double(fs::file_size(file));
    Copied copied;
    for (const auto& [file, place] : places) {
        if (onProgress) onProgress(float(double(copied.bytes) / total));
        fs::create_directories((folder / place).parent_path());
        fs::copy_file(file, folder / place);
        copied.bytes += fs::file_size(folder / place);
        ++copied.files;
    }
    return copied;
}

}  // namespace

Copied saveCopy(const fs::path& project, const fs::path& copy, const CopyOptions& options,
                const std::function<void(float)>& onProgress) {
    const Lease lease(locateProject(project), Lease::Purpose::Use);
    const Project original = loadProject(project);
    const fs::path target = checkedTarget(copy, original.folder);
    if (const std::vector<std::string> missing = missingInputs(original);
        options.withInputs && !missing.empty())
        refuseMissing(missing);

    const fs::path hidden = target.parent_path() / temporaryName();
    std::error_code ignored;
    try {
        Places places = ownFiles(original.folder, options.withResults);
        // These say that a stage is running in the original, and come and go while it does.
        std::erase_if(places, [](const auto& one) { return one.first.extension() == ".attempt"; });
        if (options.withInputs) addPackedFiles(original, places);
        Project moved = withPaths(original, [&](const fs::path& path) {
            return places.contains(path) ? target / places.at(path) : path;
        });
        moved.folder = target;
        sweepTemporaries(target.parent_path());
        fs::create_directories(hidden);
        Copied copied = copyFiles(places, hidden, onProgress);
        for (const char* name : {"project.json", "project.spare.json"})
            writeFile(hidden / name, projectToJson(moved));
        fs::rename(hidden, target);
        syncFolder(target.parent_path());
        copied.folder = target;
        return copied;
    } catch (const fs::filesystem_error& error) {
        fs::remove_all(hidden, ignored);
        failToWrite(copy, error.code());
    } catch (...) {
        fs::remove_all(hidden, ignored);
        throw;
    }
}

}  // namespace maquette
