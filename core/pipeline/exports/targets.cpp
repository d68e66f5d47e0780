#include "core/pipeline/exports/targets.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/project/file_hash.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// With every link followed, as far as the path exists.
fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
    return error ? fs::absolute(path).lexically_normal() : real;
}

std::vector<fs::path> neededFiles(const Project& project) {
    std::vector<fs::path> files{project.folder / "project.json", project.folder / "project.spare.json"};
    for (const Input& input : project.inputs) {
        files.push_back(input.path);
        for (const auto& [role, path] : input.companions) files.push_back(path);
    }
    for (const auto& [key, value] : project.settings)
        if (namesFile(key) && !value.empty()) files.emplace_back(value);
    return files;
}

bool isWithin(const fs::path& path, const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

}  // namespace

void refuseOutput(const fs::path& path, std::string cause, std::string remedy) {
    throw Error({.code = "bad_output",
                 .subject = path.string(),
                 .cause = std::move(cause),
                 .remedy = std::move(remedy)});
}

void checkFileTargets(const Project& project, const std::vector<fs::path>& files) {
    const std::vector<fs::path> needed = neededFiles(project);
    std::set<fs::path> seen;
    std::error_code ignored;
    for (const fs::path& file : files) {
        if (file.empty()) continue;
        if (!seen.insert(resolved(file)).second)
            refuseOutput(file, "it is named for two exports", "Give each its own file.");
        if (!fs::exists(file, ignored)) continue;
        if (fs::is_directory(file, ignored)) refuseOutput(file, "it is a folder", "Name a file.");
        for (const fs::path& input : needed)
            if (fs::equivalent(input, file, ignored))
                refuseOutput(file, "it is one of the project's inputs", "Choose another name.");
    }
}

void checkReplaceable(const Project& project, const fs::path& folder,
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

void checkFolderTarget(const fs::path& folder) {
    std::error_code ignored;
    if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
        refuseOutput(folder, "it is a file", "Name a folder.");
}

}  // namespace maquette
