#include "core/project/project_file.h"

#include "core/base/error.h"
#include "core/io/file.h"
#include "core/project/inputs.h"
#include "core/project/lease.h"
#include "core/project/project_json.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecipe = "project.json";
constexpr const char* kSpare = "project.spare.json";
constexpr std::size_t kLargestRecipe = 256 << 20;

/// A link among the folders that Maquette writes to would let a stranger's project write elsewhere.
void refuseLinks(const fs::path& folder) {
    std::error_code ignored;
    std::vector<fs::path> written{folder / "results", folder / "masks", folder / kKeptFolder,
                                  folder / kVideoFramesFolder};
    written.insert(written.end(), fs::directory_iterator(folder / kVideoFramesFolder, ignored), {});
    for (const fs::path& path : written)
        if (fs::is_symlink(path, ignored))
            throw Error({.code = "unsafe_project",
                         .subject = path.string(),
                         .cause = "it is a link, and a project writes only within its own folder",
                         .remedy = "Remove the link. To use another disk, move the whole project there."});
}

/// The spare is a second copy of the last save, for when project.json is damaged.
Project read(const fs::path& folder) {
    refuseLinks(folder);
    try {
        return projectFromJson(readAtMost(folder / kRecipe, kLargestRecipe), folder);
    } catch (const Error& error) {
        const std::string& code = error.info().code;
        if ((code != "damaged_project" && code != "unreadable") || !fs::exists(folder / kSpare)) throw;
        Project project = projectFromJson(readAtMost(folder / kSpare, kLargestRecipe), folder);
        project.recovered = true;
        return project;
    }
}

void requireReadable(const std::string& text, const fs::path& folder) {
    std::string problem = "it would be larger than the 256 MiB that a project may have";
    try {
        if (text.size() <= kLargestRecipe) return static_cast<void>(projectFromJson(text, folder));
    } catch (const Error& error) {
        problem = "it could not be opened again: " + error.info().cause;
    }
    throw Error({.code = "bad_edit",
                 .subject = (folder / kRecipe).string(),
                 .cause = problem,
                 .remedy = "Nothing was saved. Check the last change."});
}

/// Neither copy is replaced until its new form has been read back.
void save(const Project& project) {
    const std::string text = projectToJson(project);
    requireReadable(text, project.folder);
    for (const char* name : {kRecipe, kSpare}) {
        const fs::path path = project.folder / name;
        AtomicFile file(path);
        file.write(text);
        file.commit([&](const std::string& written) {
            if (written != text) failToWrite(path, std::make_error_code(std::errc::io_error));
            if (std::error_code ignored; project.recovered && name == kRecipe)
                fs::rename(path, project.folder / "project.damaged.json", ignored);
        });
    }
    syncFolder(project.folder);
}

/// Hidden files and video frames do not count: a creation that was killed leaves only those.
bool holdsFiles(const fs::path& folder) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
        if (!entry.path().filename().string().starts_with('.') &&
            entry.path().filename() != kVideoFramesFolder)
            return true;
    return fs::exists(folder, error) && !fs::is_directory(folder, error);
}

}  // namespace

bool isProject(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / kRecipe, ignored) || fs::exists(folder / kSpare, ignored);
}

fs::path locateProject(const fs::path& path) {
    for (const fs::path& folder : {path, fs::path(path) += ".maquette",
                                   path.filename() == kRecipe ? fs::absolute(path).parent_path() : path})
        if (isProject(folder)) return fs::canonical(folder);
    throw Error({.code = "not_a_project",
                 .subject = path.string(),
                 .cause = "there is no project here",
                 .remedy = "Check the name, or make one with \"maquette new\"."});
}

Project loadProject(const fs::path& path) {
    Project project = read(locateProject(path));
    refreshInputs(project);
    return project;
}

Project createProject(Project project) {
    std::error_code ignored;
    fs::create_directories(project.folder, ignored);
    const Lease lease(project.folder, Lease::Purpose::Edit);
    if (holdsFiles(project.folder))
        throw Error({.code = "project_exists",
                     .subject = project.folder.string(),
                     .cause = isProject(project.folder) ? "this project exists already"
                                                        : "it exists, and is neither empty nor a project",
                     .remedy = "Choose another name, or add to a project with \"maquette add\"."});
    project.folder = fs::weakly_canonical(fs::absolute(project.folder));
    refuseLinks(project.folder);
    project.inputs = withVideosAsFrames(project.inputs, project.folder);
    save(project);
    syncFolder(project.folder.parent_path());
    return project;
}

Project updateProject(const fs::path& path, const std::function<void(Project&)>& change) {
    const fs::path folder = locateProject(path);
    const Lease lease(folder, Lease::Purpose::Edit);
    Project project = read(folder);
    const std::string saved = projectToJson(project);
    refreshInputs(project);
    const std::string before = projectToJson(project);
    change(project);
    // New hashes alone are saved only where that is possible: they spare the next command some reading.
    if (project.recovered || projectToJson(project) != before || (lease.isHeld() && before != saved))
        save(project);
    return project;
}

}  // namespace maquette
