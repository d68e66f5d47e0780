#include "core/project/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/project/hash.h"
#include "core/project/project_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 32;

/// A file that is named like a photo counts even if it is broken, so that the user hears of it.
bool isPhoto(const fs::path& path) {
    static const std::set<std::string> extensions{".jpg",  ".jpeg", ".png",  ".tif", ".tiff",
                                                  ".webp", ".heic", ".heif", ".dng"};
    if (extensions.contains(lowerCase(path.extension().string()))) return true;
    try {
        return photoFormatOf(readFile(path, 64)).has_value();
    } catch (const Error&) {
        return false;
    }
}

void collect(const fs::path& folder, const fs::path& prefix, int depth, std::set<fs::path>& visited,
             std::vector<Input>& found) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || depth > kDeepestFolder || isProject(real) || !visited.insert(real).second) return;
    const std::set<fs::path> entries(fs::directory_iterator(real, error), fs::directory_iterator{});
    for (const fs::path& entry : entries) {
        const std::string name = entry.filename().string();
        if (name.starts_with('.') || name == "@eaDir") continue;  // The latter holds a NAS's thumbnails.
        if (fs::is_directory(entry, error))
            collect(entry, prefix / name, depth + 1, visited, found);
        else if (isPhoto(entry))
            found.push_back({.name = (prefix / name).generic_string(), .path = entry});
    }
}

std::vector<Input> inputsAt(const fs::path& path) {
    std::error_code error;
    if (!fs::exists(path, error))
        throw Error({.code = "no_inputs",
                     .subject = path.string(),
                     .cause = "there is no such file or folder",
                     .remedy = "Check the name."});
    std::vector<Input> found;
    if (std::set<fs::path> visited; fs::is_directory(path, error))
        collect(path, {}, 0, visited, found);
    else if (isPhoto(path))
        found.push_back({.name = path.filename().string(),
                         .path = fs::canonical(fs::absolute(path).parent_path()) / path.filename()});
    std::stable_sort(found.begin(), found.end(),
                     [](const Input& a, const Input& b) { return naturallyBefore(a.name, b.name); });
    return found;
}

std::string uniqueName(const Input& input, const std::set<std::string>& taken) {
    if (!taken.contains(input.name)) return input.name;
    const std::string folder = input.path.parent_path().filename().string();
    std::string name = folder + '/' + input.path.filename().string();
    for (int number = 2; taken.contains(name); ++number)
        name = fmt::format("{}-{}/{}", folder, number, input.path.filename().string());
    return name;
}

/// Removes and returns the leading digits, without their leading zeros.
std::string_view takeNumber(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::vector<Input> findInputs(const std::vector<fs::path>& paths) {
    std::vector<Input> inputs;
    for (const fs::path& path : paths)
        for (Input& input : inputsAt(path)) inputs.push_back(std::move(input));
    if (inputs.empty())
        throw Error({.code = "no_inputs",
                     .subject = paths.size() == 1 ? paths.front().string() : "The inputs",
                     .cause = "no photo was found",
                     .remedy = "Name a folder of JPEG or PNG photos, or the photos themselves."});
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
    return added;
}

void refreshHashes(std::vector<Input>& inputs) {
    parallelFor(inputs.size(), [&](std::size_t index) {
        Input& input = inputs[index];
        std::error_code error;
        const std::uint64_t bytes = fs::file_size(input.path, error);
        if (error) return;
        const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(input.path, error));
        const std::int64_t modified =
            std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
        if (bytes == input.bytes && modified == input.modified && !input.hash.empty()) return;
        try {
            input = {input.name, input.path, hashOf({readFile(input.path)}), bytes, modified};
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
