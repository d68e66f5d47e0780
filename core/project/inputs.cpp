#include "core/project/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/file.h"
#include "core/project/file_hash.h"
#include "core/project/hash.h"
#include "core/project/photo_search.h"
#include "core/project/recordings.h"
#include "core/project/scan_search.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<Input> inputsAt(const fs::path& path) {
    std::error_code error;
    if (!fs::exists(path, error))
        throw Error({.code = "no_inputs",
                     .subject = path.string(),
                     .cause = "there is no such file or folder",
                     .remedy = "Check the name."});
    std::vector<Input> found = findRecording(path);
    if (!found.empty()) return found;
    found = findPhotos(path);
    if (std::vector<Input> scans = findScans(path, found.size()); !scans.empty()) found = std::move(scans);
    std::stable_sort(found.begin(), found.end(),
                     [](const Input& a, const Input& b) { return naturallyBefore(a.name, b.name); });
    return found;
}

std::string uniqueName(const Input& input, const std::set<std::string>& taken) {
    if (!taken.contains(input.name)) return input.name;
    std::string folder = input.path.parent_path().filename().string();
    if (folder.empty()) folder = "root";
    std::string name = folder + '/' + input.path.filename().string();
    for (int number = 2; taken.contains(name); ++number)
        name = fmt::format("{}-{}/{}", folder, number, input.path.filename().string());
    return name;
}

/// A recording's colour images are not photos of their own, even if their folder is named too.
void dropCompanions(std::vector<Input>& inputs) {
    std::set<fs::path> folders;
    for (const Input& input : inputs)
        if (input.companions.contains("color")) folders.insert(input.companions.at("color").parent_path());
    std::erase_if(inputs, [&](const Input& input) {
        return input.kind == "photos" && folders.contains(input.path.parent_path());
    });
}

void requireKind(const Input& input, const std::string& projectKind) {
    const auto noun = [](const std::string& kind) {
        return kind == "photos" ? "photos" : kind == "rgbd" ? "a depth-camera recording" : "range scans";
    };
    if (input.kind == projectKind) return;
    throw Error({.code = "mixed_inputs",
                 .subject = input.path.string(),
                 .cause = fmt::format("a project of {} cannot take {}", noun(projectKind), noun(input.kind)),
                 .remedy = "Make a project for each kind of capture. To refine a mesh of your own, name its "
                           "COLMAP model too."});
}

/// The sum of the sizes of an input's files and the latest of their times; none if its own file is missing.
std::optional<std::pair<std::uint64_t, std::int64_t>> sizeAndTime(const Input& input) {
    std::vector<fs::path> files{input.path};
    for (const auto& [role, path] : input.companions) files.push_back(path);
    std::uint64_t total = 0;
    std::int64_t latest = std::numeric_limits<std::int64_t>::min();
    for (const fs::path& file : files) {
        std::error_code error;
        const std::uint64_t bytes = fs::file_size(file, error);
        if (error && file == input.path) return std::nullopt;
        if (error) continue;
        const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(file, error));
        total += bytes;
        latest = std::max<std::int64_t>(
            latest, std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count());
    }
    return std::pair{total, latest};
}

std::string contentHash(const Input& input) {
    std::string hash = hashOfFile(input.path);
    for (const auto& [name, value] : input.facts) hash = hashOf({hash, name, value});
    for (const auto& [role, path] : input.companions)
        if (std::error_code ignored; fs::is_regular_file(path, ignored))
            hash = hashOf({hash, role, readFile(path)});
    return hash;
}

/// Removes and returns the leading digits, without their leading zeros.
std::string_view takeNumber(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::vector<Input> findInputs(const std::vector<fs::path>& paths) {
    std::vector<fs::path> captures = paths;
    const std::vector<Input> supplied = takeSupplied(captures);
    std::vector<Input> inputs;
    for (const fs::path& path : captures)
        for (Input& input : inputsAt(path)) inputs.push_back(std::move(input));
    inputs.insert(inputs.end(), supplied.begin(), supplied.end());
    if (inputs.empty())
        throw Error(
            {.code = "no_inputs",
             .subject = paths.size() == 1 ? paths.front().string() : "The inputs",
             .cause = "no photo, video, depth-camera recording or range scan was found",
             .remedy = "Name a folder of photos or scans, the files themselves, or a recording's folder."});
    checkInputCount(inputs.size(), paths.front());
    dropCompanions(inputs);
    refreshHashes(inputs);
    return inputs;
}

std::vector<std::string> mergeInputs(Project& project, std::vector<Input> found) {
    std::set<std::string> taken;
    std::map<fs::path, std::string> known;
    for (const Input& input : project.inputs) {
        taken.insert(input.name);
        known[input.path] = input.name;
    }
    std::vector<std::string> added;
    for (Input& input : found) {
        supplyIfMesh(input, project);
        requireKind(input, project.kind);
        if (const auto old = known.find(input.path); old != known.end()) {
            if (project.stateOf(old->second) == InputState::Removed) added.push_back(old->second);
            continue;
        }
        input.name = uniqueName(input, taken);
        taken.insert(input.name);
        known[input.path] = input.name;
        added.push_back(input.name);
        project.inputs.push_back(std::move(input));
    }
    checkInputCount(project.inputs.size(), project.folder);
    return added;
}

void refreshHashes(std::vector<Input>& inputs) {
    parallelFor(inputs.size(), [&](std::size_t index) {
        Input& input = inputs[index];
        const auto now = sizeAndTime(input);
        if (!now || (*now == std::pair{input.bytes, input.modified} && !input.hash.empty())) return;
        try {
            input.hash = contentHash(input);
            std::tie(input.bytes, input.modified) = *now;
        } catch (const Error&) {
            // The stage that needs the file reports it, with the cause.
        }
    });
}

bool naturallyBefore(std::string_view a, std::string_view b) {
    const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
    while (!a.empty() && !b.empty()) {
        if (isDigit(a.front()) && isDigit(b.front())) {
            const std::string_view first = takeNumber(a), second = takeNumber(b);
            if (first != second)
                return first.size() != second.size() ? first.size() < second.size() : first < second;
        } else if (a.front() != b.front()) {
            return a.substr(0, 1) < b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && !b.empty();
}

}  // namespace maquette
