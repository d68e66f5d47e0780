#include "core/project/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/project/capture_levels.h"
#include "core/project/folder_reading.h"
#include "core/project/following.h"
#include "core/project/input_contents.h"
#include "core/project/photo_search.h"
#include "core/project/recordings.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::string uniqueName(const Input& input, const std::set<std::string>& taken) {
    if (!taken.contains(input.name)) return input.name;
    if (const std::string name = input.capture + '/' + input.name;
        input.kind == "rgbd" && !taken.contains(name))
        return name;
    std::string folder = input.path.parent_path().filename().string();
    if (folder.empty()) folder = "root";
    std::string name = folder + '/' + input.path.filename().string();
    for (int number = 2; taken.contains(name); ++number)
        name = fmt::format("{}-{}/{}", folder, number, input.path.filename().string());
    return name;
}

/// All photos are one capture, and so are all scans. A recording comes with its folder in place of a name: it
/// joins the one that has frames in the same place, or else gets a name of its own.
void nameRecordings(std::vector<Input>& found, const Project& project) {
    std::map<fs::path, std::string> byFolder;
    std::set<std::string> taken{"photos", "scans"};
    for (const Input& input : project.inputs) {
        taken.insert(input.capture);
        if (input.kind == "rgbd") byFolder[input.path.parent_path()] = input.capture;
    }
    std::map<std::string, std::string> names;
    for (const Input& input : found)
        if (input.kind == "rgbd" && byFolder.contains(input.path.parent_path()))
            names[input.capture] = byFolder.at(input.path.parent_path());
    for (Input& input : found) {
        if (input.kind != "rgbd") continue;
        // The name becomes part of its stages' names, which scripts list between commas.
        std::string stem = fs::path(input.capture).filename();
        std::ranges::replace_if(
            stem, [](char letter) { return letter == ',' || letter == ' '; }, '-');
        const auto [entry, isNew] = names.try_emplace(input.capture, stem);
        for (int number = 2; isNew && !taken.insert(entry->second).second; ++number)
            entry->second = fmt::format("{}-{}", stem, number);
        input.capture = entry->second;
    }
}

std::vector<std::string> dropMissing(Project& project, const std::set<std::string>& contents) {
    std::vector<std::string> names;
    std::erase_if(project.inputs, [&](const Input& input) {
        const bool goes =
            contents.contains(input.contents.empty() ? input.hash : input.contents) && isMissing(input);
        if (goes) names.push_back(input.name);
        return goes;
    });
    return names;
}

void dropMoved(Project& project, const std::vector<Input>& found) {
    std::set<fs::path> unchanged;
    for (const Input& input : project.inputs)
        if (input.formerContents.empty()) unchanged.insert(input.path);
    std::set<std::string> arriving;
    for (const Input& input : found)
        if (!unchanged.contains(input.path)) arriving.insert({input.contents, input.hash});
    dropMissing(project, arriving);
}

/// A frame that arrives late still goes where its recording has it.
void orderFrames(std::vector<Input>& inputs, const std::vector<std::string>& order) {
    std::map<std::string, std::size_t> ranks;
    for (const std::string& name : order) ranks.emplace(name, ranks.size());
    std::map<std::string, std::vector<std::size_t>> placesByCapture;
    for (std::size_t place = 0; place < inputs.size(); ++place)
        if (inputs[place].kind == "rgbd" && ranks.contains(inputs[place].name))
            placesByCapture[inputs[place].capture].push_back(place);
    for (const auto& [capture, places] : placesByCapture) {
        std::vector<Input> frames;
        for (const std::size_t place : places) frames.push_back(std::move(inputs[place]));
        std::ranges::sort(frames, {}, [&](const Input& frame) { return ranks.at(frame.name); });
        for (std::size_t i = 0; i < places.size(); ++i) inputs[places[i]] = std::move(frames[i]);
    }
}

/// Removes and returns the leading digits, without their leading zeros.
std::string_view takeNumber(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::vector<Input> findInputs(const std::vector<fs::path>& paths) {
    return readFolders(paths).inputs;
}

std::vector<std::string> mergeInputs(Project& project, std::vector<Input> found) {
    adoptLevels(found, project.inputs);
    dropMoved(project, found);
    nameRecordings(found, project);
    std::set<std::string> taken;
    std::map<fs::path, std::size_t> known;
    for (std::size_t index = 0; index < project.inputs.size(); ++index) {
        taken.insert(project.inputs[index].name);
        known[project.inputs[index].path] = index;
    }
    std::vector<std::string> names;
    std::set<fs::path> seen;
    for (Input& input : found) {
        supplyIfMesh(input, project);
        if (!seen.insert(input.path).second) continue;
        if (const auto place = known.find(input.path); place != known.end()) {
            Input& old = project.inputs[place->second];
            names.push_back(old.name);
            if (old.kind != input.kind || input.hash.empty()) continue;
            // What goes with the file may have changed, such as a frame's colour image.
            input.name = old.name;
            input.formerContents = old.formerContents;
            old = std::move(input);
            continue;
        }
        input.name = uniqueName(input, taken);
        taken.insert(input.name);
        names.push_back(input.name);
        project.inputs.push_back(std::move(input));
    }
    checkInputCount(project.inputs.size(), project.folder);
    orderFrames(project.inputs, names);
    return names;
}

std::vector<std::string> dropSuperseded(Project& project) {
    std::set<std::string> gained;
    for (const Input& input : project.inputs)
        if (!input.formerContents.empty() && !isMissing(input)) gained.insert(input.contents);
    return dropMissing(project, gained);
}

void refreshInputs(Project& project) {
    changeInputs(project, [&] {
        findAddedIntrinsics(project.inputs);
        refreshHashes(project.inputs);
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
