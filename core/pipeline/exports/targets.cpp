#include "core/pipeline/exports/targets.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/platform/file_stamp.h"
#include "core/io/file.h"
#include "core/project/file_hash.h"
#include "core/project/hash.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> neededFiles(const Project& project) {
    std::vector<fs::path> files{project.folder / "project.json", project.folder / "project.spare.json"};
    for (const Input& input : project.inputs) {
        files.push_back(input.path);
        for (const auto& [role, path] : input.companions) files.push_back(path);
    }
    for (const auto& [key, value] : project.settings)
        if (namesFile(key) && !value.empty()) files.emplace_back(value);
    for (const Edit& edit : project.edits)
        if (edit.kind == "mask")
            for (const auto& [key, hash] : edit.values) files.push_back(project.maskPath(hash));
    return files;
}

}  // namespace

void checkFileTargets(const Project& project, const std::vector<fs::path>& files) {
    std::set<decltype(FileStamp::identity)> needed;
    std::error_code ignored;
    for (const fs::path& file : files) {
        if (fs::is_directory(file, ignored)) refuseOutput(file, "it is a folder", "Name a file.");
        if (fs::is_other(file, ignored)) failToWrite(file, std::make_error_code(std::errc::not_supported));
        const std::optional<FileStamp> there = stampOf(file);
        if (!there) continue;
        for (const fs::path& input : needed.empty() ? neededFiles(project) : std::vector<fs::path>())
            if (const std::optional<FileStamp> stamp = stampOf(input)) needed.insert(stamp->identity);
        if (needed.contains(there->identity))
            refuseOutput(file, "it is one of the project's inputs", "Choose another name.");
    }
}

void checkFolderTarget(const Project& project, const fs::path& folder,
                       const std::vector<fs::path>& otherExports) {
    const fs::path real = resolved(folder);
    for (const fs::path& file : otherExports)
        if (!file.empty() && isWithin(resolved(file), real))
            refuseOutput(file, "it lies where another export is written", "Give each its own place.");
    std::error_code ignored;
    if (!fs::exists(folder, ignored)) return;
    for (const fs::path& input : neededFiles(project))
        if (isWithin(resolved(input), real) || isWithin(resolved(input.parent_path()), real))
            refuseOutput(folder, "it holds the project or its inputs", "Choose another folder.");
}

Parts recordedFile(const fs::path& path) {
    // A name may be as long as the file system allows, which leaves no room for more.
    constexpr std::size_t kLongest = 200;
    const std::string name = path.filename();
    return {.folder = path.has_parent_path() ? path.parent_path() : ".",
            .record = '.' + (name.size() > kLongest ? hashOf({name}) : name) + kExportRecordSuffix,
            .named = name};
}

}  // namespace maquette
