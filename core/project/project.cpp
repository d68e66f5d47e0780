#include "core/project/project.h"

#include <algorithm>

#include "core/base/error.h"

namespace maquette {
namespace {

bool names(const Edit& edit, const std::string& inputName) {
    return std::find(edit.photos.begin(), edit.photos.end(), inputName) != edit.photos.end();
}

/// The edit that brought the input into the project; past the end if it was there from the start.
std::size_t arrivalOf(const std::vector<Edit>& edits, const std::string& inputName) {
    const auto first =
        std::find_if(edits.begin(), edits.end(), [&](const Edit& edit) { return names(edit, inputName); });
    return first != edits.end() && first->kind == "add" ? first - edits.begin() : edits.size();
}

std::string valueOf(const Edit& edit, const std::string& key) {
    const auto found = edit.values.find(key);
    return found == edit.values.end() ? "" : found->second;
}

}  // namespace

void Project::apply(Edit edit) {
    std::erase_if(inputs, [&](const Input& input) {
        const std::size_t arrival = arrivalOf(edits, input.name);
        return arrival >= editsApplied && arrival < edits.size() && !names(edit, input.name);
    });
    edits.resize(editsApplied);
    edits.push_back(std::move(edit));
    redo();
}

void Project::undo() {
    if (editsApplied == 0)
        throw Error(
            {.code = "nothing_to_undo", .subject = folder.string(), .cause = "there is no edit to undo"});
    const Edit& edit = edits[--editsApplied];
    if (edit.kind != "set") return;
    for (const auto& [key, value] : edit.values) settings.erase(key);
    settings.insert(edit.previous.begin(), edit.previous.end());
}

void Project::redo() {
    if (editsApplied == edits.size())
        throw Error(
            {.code = "nothing_to_redo", .subject = folder.string(), .cause = "there is no edit to redo"});
    Edit& edit = edits[editsApplied++];
    if (edit.kind != "set") return;
    edit.previous.clear();
    for (const auto& [key, value] : edit.values) {
        if (const auto old = settings.find(key); old != settings.end()) edit.previous.insert(*old);
        settings[key] = value;
    }
}

std::vector<const Edit*> Project::editsOf(const std::vector<std::string>& kinds) const {
    std::vector<const Edit*> found;
    for (std::size_t i = 0; i < editsApplied; ++i)
        if (std::find(kinds.begin(), kinds.end(), edits[i].kind) != kinds.end()) found.push_back(&edits[i]);
    return found;
}

InputState Project::stateOf(const std::string& inputName) const {
    InputState state = arrivalOf(edits, inputName) < edits.size() ? InputState::Removed : InputState::Enabled;
    for (const Edit* edit : editsOf({"add", "remove", "enable", "disable"})) {
        if (!names(*edit, inputName)) continue;
        state = edit->kind == "remove"    ? InputState::Removed
                : edit->kind == "disable" ? InputState::Disabled
                                          : InputState::Enabled;
    }
    return state;
}

std::string Project::maskOf(const std::string& inputName) const {
    std::string hash;
    for (const Edit* edit : editsOf({"mask"}))
        if (names(*edit, inputName)) hash = valueOf(*edit, "hash");
    return hash;
}

std::filesystem::path Project::maskPath(const std::string& hash) const {
    return folder / "masks" / std::filesystem::path(hash + ".png").filename();
}

const Branch* Project::branchOf(const std::string& stage) const {
    std::string name;
    for (const Edit* edit : editsOf({"follow"}))
        if (valueOf(*edit, "stage") == stage) name = valueOf(*edit, "branch");
    const auto found = std::find_if(branches.begin(), branches.end(), [&](const Branch& branch) {
        return branch.name == name && branch.stage == stage;
    });
    return found == branches.end() ? nullptr : &*found;
}

const Input& Project::input(const std::string& name) const {
    std::error_code ignored;
    std::vector<const Input*> alike;
    for (const Input& candidate : inputs) {
        if (candidate.name != name && candidate.path.filename() != name &&
            !std::filesystem::equivalent(candidate.path, name, ignored))
            continue;
        if (stateOf(candidate.name) == InputState::Removed) continue;
        if (candidate.name == name) return candidate;
        alike.push_back(&candidate);
    }
    if (alike.size() == 1) return *alike.front();
    throw Error({.code = "unknown_input",
                 .subject = name,
                 .cause = alike.empty() ? "the project has no input of this name"
                                        : "several inputs have this file name",
                 .remedy = "Use a name that \"maquette status\" lists."});
}

}  // namespace maquette
