#include "core/pipeline/clean.h"

#include <set>

#include "core/base/platform/process.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entriesOf(const fs::path& folder) {
    std::error_code ignored;
    return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

bool isTemporary(const fs::path& file) {
    return file.filename().string().starts_with(".maquette-");
}

/// A link is removed itself, and never followed.
void discard(const fs::path& path, Cleaned& cleaned) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::is_directory(status))
        for (const fs::path& entry : entriesOf(path)) discard(entry, cleaned);
    const std::uintmax_t bytes = fs::is_regular_file(status) ? fs::file_size(path, error) : 0;
    if (fs::remove(path, error) && !fs::is_directory(status))
        cleaned = {cleaned.files + 1, cleaned.bytes + bytes};
    if (error)
        throw Error({.code = "unwritable",
                     .subject = path.string(),
                     .cause = "it cannot be deleted: " + error.message(),
                     .remedy = "Check that you may change the project's folder.",
                     .fault = Fault::Job});
}

void requireIdle(const Workspace& workspace, const std::vector<fs::path>& results) {
    for (const fs::path& file : results) {
        if (file.extension() != kAttemptSuffix) continue;
        const auto attempt =
            workspace.store().get<Attempt>(file.filename().string(), ResultStore::Retain::Forget);
        if (attempt && attempt->errorCode.empty() && mayBeRunning(attempt->process))
            throw Error({.code = "busy",
                         .subject = workspace.project().folder.string(),
                         .cause = "the process " + attempt->process + " is running it",
                         .remedy = "Wait for that run to end. If it has, delete " + file.string() + ".",
                         .fault = Fault::Job});
    }
}

void cleanResults(const Workspace& workspace, CleanScope scope, Cleaned& cleaned) {
    const std::vector<fs::path> results = entriesOf(workspace.project().folder / "results");
    requireIdle(workspace, results);
    std::set<std::string> wanted, unfinished;
    for (const StageStatus& status : workspace.stages()) {
        if (!status.manifest) {
            if (status.state != StageState::Skipped) unfinished.insert(status.stage->name);
            continue;
        }
        const std::string& key = status.manifest->key;
        wanted.insert({key + kManifestSuffix, key + kStepsSuffix, status.recipe + kAnswerSuffix});
        for (const Manifest::File& file : status.manifest->allFiles()) wanted.insert(file.name);
    }
    for (const fs::path& file : results) {
        const std::string name = file.filename().string();
        const bool inUse = wanted.contains(name) || unfinished.contains(name.substr(0, name.find('-')));
        if (scope == CleanScope::AllResults || !inUse) discard(file, cleaned);
    }
}

}  // namespace

Cleaned cleanProject(const Workspace& workspace, CleanScope scope) {
    const Project& project = workspace.project();
    Cleaned cleaned;
    cleanResults(workspace, scope, cleaned);

    std::set<fs::path> wanted;
    for (const Edit& edit : project.edits)
        if (edit.kind == "mask" && edit.values.contains("hash"))
            wanted.insert(project.maskPath(edit.values.at("hash")));
    for (const Input& input : project.inputs) wanted.insert({input.path, input.path.parent_path()});
    for (const char* folder : {"masks", kVideoFramesFolder})
        for (const fs::path& entry : entriesOf(project.folder / folder))
            if (!wanted.contains(entry)) discard(entry, cleaned);
    for (const fs::path& entry : entriesOf(project.folder))
        if (isTemporary(entry)) discard(entry, cleaned);
    return cleaned;
}

}  // namespace maquette
