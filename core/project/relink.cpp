#include "core/project/relink.h"

#include "core/project/input_contents.h"
#include "core/project/photo_search.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

bool isMissing(const Input& input) {
    std::error_code ignored;
    return !fs::exists(input.path, ignored);
}

/// The input as it would be at `path`, if its contents are the same there. Companions move along.
bool tryPlace(Input& input, const fs::path& path) {
    Input moved = input;
    moved.path = path;
    for (auto& [role, companion] : moved.companions)
        companion =
            (path.parent_path() / companion.lexically_relative(input.path.parent_path())).lexically_normal();
    moved.hash.clear();
    std::vector<Input> hashed{moved};
    refreshHashes(hashed);
    if (hashed.front().hash != input.hash) return false;
    input = hashed.front();
    return true;
}

}  // namespace

std::vector<std::string> missingInputs(const Project& project) {
    std::vector<std::string> names;
    for (const Input& input : project.inputs)
        if (isMissing(input) && project.stateOf(input.name) != InputState::Removed)
            names.push_back(input.name);
    return names;
}

std::vector<std::string> relinkInputs(Project& project, const std::vector<fs::path>& places) {
    std::map<fs::path, std::vector<fs::path>> byName;
    std::map<std::uintmax_t, std::vector<fs::path>> bySize;
    for (const fs::path& place : places) {
        for (const Input& file : filesAt(place)) {
            std::error_code ignored;
            byName[file.path.filename()].push_back(file.path);
            bySize[fs::file_size(file.path, ignored)].push_back(file.path);
        }
    }
    std::vector<std::string> names;
    for (Input& input : project.inputs) {
        if (!isMissing(input)) continue;
        const auto isAmong = [&](const std::vector<fs::path>& candidates) {
            for (const fs::path& candidate : candidates)
                if (tryPlace(input, candidate)) return true;
            return false;
        };
        if (isAmong(byName[input.path.filename()]) || isAmong(bySize[input.bytes]))
            names.push_back(input.name);
    }
    return names;
}

}  // namespace maquette
