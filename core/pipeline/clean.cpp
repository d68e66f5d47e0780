#include "core/pipeline/clean.h"

#include <set>

#include "core/io/file.h"
#include "core/pipeline/workspace.h"
#include "core/project/file_hash.h"
#include "core/project/lease.h"
#include "core/project/project_file.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entriesOf(const fs::path& folder) {
    std::error_code ignored;
    return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

bool isHash(std::string_view text) {
    return text.size() == hashOf({}).size() &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// "STAGE-HASH", perhaps with one of the store's suffixes.
bool isResult(const fs::path& file) {
    const std::string stem = file.stem(), suffix = file.extension();
    const std::size_t dash = stem.rfind('-');
    std::error_code ignored;
    return dash != std::string::npos && isHash(stem.substr(dash + 1)) && fs::is_regular_file(file, ignored) &&
           (suffix.empty() || suffix == kManifestSuffix || suffix == kAttemptSuffix ||
            suffix == kStepsSuffix || suffix == kAnswerSuffix);
}

bool isMask(const fs::path& file) {
    std::error_code ignored;
    return file.extension() == ".png" && isHash(file.stem().string()) && fs::is_regular_file(file, ignored) &&
           hashOfFile(file) == file.stem();
}

struct Sweep : Cleaned {
    bool onlyCounts = false;
};

/// A link is removed itself, and never followed.
void discard(const fs::path& path, Sweep& cleaned) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::is_directory(status))
        for (const fs::path& entry : entriesOf(path)) discard(entry, cleaned);
    const std::uintmax_t bytes = fs::is_regular_file(status) ? fs::file_size(path, error) : 0;
    if ((cleaned.onlyCounts ? !error : fs::remove(path, error)) && !fs::is_directory(status)) {
        ++cleaned.files;
        cleaned.bytes += bytes;
    }
    if (error && !cleaned.onlyCounts)
        throw Error({.code = "unwritable",
                     .subject = path.string(),
                     .cause = "it cannot be deleted: " + error.message(),
                     .remedy = "Check that you may change the project's folder.",
                     .fault = Fault::Job});
}

void cleanResults(const Workspace& workspace, CleanScope scope, Sweep& cleaned) {
    std::set<std::string> wanted, unfinished;
    for (const StageStatus& status : workspace.everyStage()) {
        if (!status.manifest) {
            if (status.state != StageState::Skipped) unfinished.insert(status.stage->name);
            continue;
        }
        const std::string& key = status.manifest->key;
        wanted.insert({key + kManifestSuffix, key + kStepsSuffix, status.recipe + kAnswerSuffix});
        for (const Manifest::File& file : status.manifest->allFiles()) wanted.insert(file.name);
    }
    for (const fs::path& file : entriesOf(workspace.project().folder / "results")) {
        const std::string name = file.filename().string();
        const bool inUse = wanted.contains(name) || unfinished.contains(name.substr(0, name.find('-')));
        if (isResult(file) && (scope == CleanScope::AllResults || !inUse)) discard(file, cleaned);
    }
}

Cleaned sweep(const fs::path& path, CleanScope scope, bool onlyCounts) {
    const Project project = loadProject(path);
    const std::unique_ptr<Backend> backend = makeCpuBackend();
    Sweep cleaned{{}, onlyCounts};
    cleanResults({project, std::make_shared<ResultStore>(project.folder, *backend)}, scope, cleaned);

    std::set<fs::path> wanted;
    for (const Edit& edit : project.edits)
        if (edit.kind == "mask")
            for (const auto& [key, hash] : edit.values) wanted.insert(project.maskPath(hash));
    for (const Input& input : project.inputs) {
        wanted.insert({input.path, input.path.parent_path()});
        for (const auto& [role, file] : input.companions) wanted.insert(file.parent_path());
    }
    for (const fs::path& file : entriesOf(project.folder / "masks"))
        if (!wanted.contains(file) && isMask(file)) discard(file, cleaned);

    std::vector<fs::path> videos = entriesOf(project.folder / kVideoFramesFolder);
    std::erase_if(videos, [](const fs::path& folder) {
        return !isHash(folder.filename().string().substr(0, hashOf({}).size()));
    });
    std::vector<fs::path> folders{project.folder, project.folder / "results", project.folder / "masks",
                                  project.folder / kKeptFolder};
    folders.insert(folders.end(), videos.begin(), videos.end());
    for (const fs::path& folder : folders)
        for (const fs::path& entry : entriesOf(folder))
            if (isTemporary(entry)) discard(entry, cleaned);
    for (const fs::path& folder : videos) {
        if (wanted.contains(folder)) continue;
        for (const fs::path& file : savedFilesOfVideo(folder)) discard(file, cleaned);
        if (fs::is_directory(folder) && fs::is_empty(folder)) discard(folder, cleaned);
    }
    return {cleaned.files, cleaned.bytes};
}

}  // namespace

Cleaned cleanProject(const fs::path& path, CleanScope scope) {
    const Lease lease(locateProject(path), Lease::Purpose::Clean);
    return sweep(path, scope, false);
}

Cleaned freeableIn(const fs::path& path, CleanScope scope) {
    return sweep(path, scope, true);
}

}  // namespace maquette
