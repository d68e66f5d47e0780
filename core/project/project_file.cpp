#include "core/project/project_file.h"

#include "core/base/error.h"
#include "core/io/file.h"
#include "core/project/inputs.h"
#include "core/project/project_json.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecipe = "project.json";
constexpr const char* kSpare = "project.spare.json";
constexpr std::size_t kLargestRecipe = 256 << 20;

/// Guards project.json. Empty in a read-only folder, where saving will say so.
std::optional<FileHandle> lockRecipe(const fs::path& folder) try {
    return std::make_optional<FileHandle>(folder / ".lock", FileHandle::Mode::Lock);
} catch (const std::system_error&) {
    return {};
}

/// A link among the folders that Maquette writes to would let a stranger's project write elsewhere.
void refuseLinks(const fs::path& folder) {
    std::error_code ignored;
    std::vector<fs::path> written{folder / "results", folder / "masks", folder / kVideoFramesFolder};
    written.insert(written.end(), fs::directory_iterator(folder / kVideoFramesFolder, ignored), {});
    for (const fs::path& path : written)
        if (fs::is_symlink(path, ignored))
            throw Error({.code = "unsafe_project",
                         .subject = path.string(),
                         .cause = "it is a link, and a project writes only within its own folder",
                         .remedy = "Remove the link. To use another disk, move the whole project there."});
}

fs::path locate(const fs::path& path) {
    for (const fs::path& folder : {path, fs::path(path) += ".maquette",
                                   path.filename() == kRecipe ? fs::absolute(path).parent_path() : path})
        if (isProject(folder)) return fs::canonical(folder);
    throw Error({.code = "not_a_project",
                 .subject = path.string(),
                 .cause = "there is no project here",
                 .remedy = "Check the name, or make one with \"maquette new\"."});
}

/// The spare is a second copy of the last save, for when project.json is damaged.
Project read(const fs::path& folder) {
    refuseLinks(folder);
    try {
        return projectFromJson(readFile(folder / kRecipe, kLargestRecipe), folder);
    } catch (const Error& error) {
        const std::string& code = error.info().code;
        if ((code != "damaged_project" && code != "unreadable") || !fs::exists(folder / kSpare)) throw;
        Project project = projectFromJson(readFile(folder / kSpare, kLargestRecipe), folder);
        project.recovered = true;
        return project;
    }
}

void save(const Project& project) {
    const std::string text = projectToJson(project);
    std::error_code ignored;
    if (project.recovered)
        fs::rename(project.folder / kRecipe, project.folder / "project.damaged.json", ignored);
    writeFile(project.folder / kRecipe, text);
    writeFile(project.folder / kSpare, text);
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

Project loadProject(const fs::path& path) {
    Project project = read(locate(path));
    refreshInputs(project.inputs);
    return project;
}

Project createProject(Project project) {
    std::error_code ignored;
    fs::create_directories(project.folder, ignored);
    const auto lock = lockRecipe(project.folder);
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
    return project;
}

Project updateProject(const fs::path& path, const std::function<void(Project&)>& change) {
    const fs::path folder = locate(path);
    const auto lock = lockRecipe(folder);
    Project project = read(folder);
    const std::string saved = projectToJson(project);
    refreshInputs(project.inputs);
    const std::string before = projectToJson(project);
    change(project);
    // New hashes alone are saved only where that is possible: they spare the next command some reading.
    if (project.recovered || projectToJson(project) != before || (lock && before != saved)) save(project);
    return project;
}

}  // namespace maquette
