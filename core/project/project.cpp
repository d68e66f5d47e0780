#include "core/project/project.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

std::string valueOf(const Edit& edit, const std::string& key) {
    const auto found = edit.values.find(key);
    return found == edit.values.end() ? "" : found->second;
}

/// Before a key in `Edit::previous`: that value was to lapse, and does so again once the edit is undone.
constexpr std::string_view kWasPassing = "passing ";

/// Exchanges the branch of the edit's name, if there is one, with the one that it holds in `previous`, if
/// any.
void exchangeBranch(std::vector<Branch>& branches, Edit& edit) {
    constexpr double kLastStep = 1 << 30;
    Branch held{valueOf(edit, "branch"), valueOf(edit, "stage")};
    SettingValues parts = std::exchange(edit.previous, {});
    for (std::string n = "0"; parts.contains("key " + n); n = std::to_string(held.changes.size()))
        held.changes.push_back({int(std::clamp(parseNumber(parts["step " + n]).value_or(0), 0.0, kLastStep)),
                                parts["key " + n], parts["value " + n]});
    const auto found = std::ranges::find_if(branches, [&](const Branch& branch) {
        return branch.name == held.name && branch.stage == held.stage;
    });
    if (found != branches.end()) {
        for (std::size_t i = 0; i < found->changes.size(); ++i) {
            const auto& [step, key, value] = found->changes[i];
            const std::string n = std::to_string(i);
            edit.previous.insert(
                {{"step " + n, std::to_string(step)}, {"key " + n, key}, {"value " + n, value}});
        }
        branches.erase(found);
    }
    if (!held.changes.empty()) branches.push_back(std::move(held));
}

/// Both renaming and deleting are exchanges, so doing one again undoes it.
void toggleBranchEdit(std::vector<Branch>& branches, Edit& edit) {
    if (edit.kind == "delete_branch") exchangeBranch(branches, edit);
    if (edit.kind != "rename_branch") return;
    const std::string from = valueOf(edit, "branch"), to = valueOf(edit, "to");
    for (Branch& branch : branches)
        if (branch.stage == valueOf(edit, "stage") && (branch.name == from || branch.name == to))
            branch.name = branch.name == from ? to : from;
}

/// A "mask" edit has one hash for all its photos, or one for each. An "add" edit has one for each photo that
/// takes its lens's mask.
std::string maskIn(const Edit& edit, std::size_t photo) {
    return valueOf(edit, edit.values.contains("hash") ? "hash" : "hash " + std::to_string(photo));
}

}  // namespace

void Project::setLasting(const SettingValues& values) {
    for (const auto& [key, value] : values) {
        settings[key] = value;
        passingKeys.erase(key);
        displaced.erase(key);
    }
}

void Project::setPassing(const SettingValues& values) {
    for (const auto& [key, value] : values) {
        if (passingKeys.insert(key).second && settings.contains(key)) displaced[key] = settings.at(key);
        settings[key] = value;
    }
}

void Project::lapseSettings() {
    for (const std::string& key : std::exchange(passingKeys, {})) settings.erase(key);
    settings.merge(std::exchange(displaced, {}));
}

void Project::apply(Edit edit) {
    if (!std::ranges::all_of(edit.numbers, [](double number) { return std::isfinite(number); }))
        throw Error({.code = "bad_edit",
                     .subject = edit.kind,
                     .cause = "a number is not finite",
                     .remedy = "Check its numbers."});
    std::map<std::string_view, const Input*> byName;
    for (const Input& input : inputs) byName[input.name] = &input;
    edit.contents.clear();
    for (const std::string& name : edit.photos)
        edit.contents.push_back(byName.contains(name) ? byName.at(name)->contents : "");
    const InputEdits before(*this);
    const std::set<std::string> named(edit.photos.begin(), edit.photos.end());
    std::erase_if(inputs, [&](const Input& input) {
        return before.isAddUndone(input.name) && !named.contains(input.name);
    });
    edits.resize(editsApplied);
    edits.push_back(std::move(edit));
    redo();
}

void Project::undo() {
    if (editsApplied == 0)
        throw Error(
            {.code = "nothing_to_undo", .subject = folder.string(), .cause = "there is no edit to undo"});
    Edit& edit = edits[--editsApplied];
    toggleBranchEdit(branches, edit);
    if (edit.kind != "set") return;
    setLasting(edit.values);
    for (const auto& [key, value] : edit.values) settings.erase(key);
    for (const auto& [key, value] : edit.previous)
        if (!key.starts_with(kWasPassing)) settings[key] = value;
    for (const auto& [key, value] : edit.previous)
        if (key.starts_with(kWasPassing)) setPassing({{key.substr(kWasPassing.size()), value}});
}

void Project::redo() {
    if (editsApplied == edits.size())
        throw Error(
            {.code = "nothing_to_redo", .subject = folder.string(), .cause = "there is no edit to redo"});
    Edit& edit = edits[editsApplied++];
    toggleBranchEdit(branches, edit);
    if (edit.kind != "set") return;
    edit.previous.clear();
    for (const auto& [key, value] : edit.values) {
        const bool passes = passingKeys.contains(key) && settings.contains(key);
        if (passes) edit.previous[std::string(kWasPassing) + key] = settings.at(key);
        const SettingValues& lasting = passes ? displaced : settings;
        if (const auto old = lasting.find(key); old != lasting.end()) edit.previous.insert(*old);
    }
    setLasting(edit.values);
}

std::vector<const Edit*> Project::editsInForce() const {
    std::vector<const Edit*> found;
    std::set<double> forgotten;
    for (std::size_t i = editsApplied; i-- > 0;) {
        if (edits[i].kind == "forget") forgotten.insert(edits[i].numbers.begin(), edits[i].numbers.end());
        if (!forgotten.contains(double(i))) found.push_back(&edits[i]);
    }
    std::ranges::reverse(found);
    return found;
}

std::vector<const Edit*> Project::editsOf(const std::vector<std::string>& kinds) const {
    std::vector<const Edit*> found = editsInForce();
    std::erase_if(found, [&](const Edit* edit) { return std::ranges::count(kinds, edit->kind) == 0; });
    return found;
}

InputState Project::stateOf(const std::string& inputName) const {
    return InputEdits(*this).stateOf(inputName);
}

std::string Project::maskOf(const std::string& inputName) const {
    return InputEdits(*this).maskOf(inputName);
}

std::filesystem::path Project::maskPath(const std::string& hash) const {
    return folder / "masks" / std::filesystem::path(hash + ".png").filename();
}

const Branch* Project::branchOf(const std::string& stage) const {
    std::string name;
    bool haveInputsChanged = false;
    for (const Edit* edit : editsOf(
             {"follow", "rename_branch", "delete_branch", "add", "remove", "enable", "disable", "mask"})) {
        haveInputsChanged |= !edit->photos.empty();
        if (valueOf(*edit, "stage") != stage) continue;
        if (edit->kind == "follow") {
            name = valueOf(*edit, "branch");
            haveInputsChanged = false;
        } else if (name == valueOf(*edit, "branch")) {
            name = valueOf(*edit, "to");
        }
    }
    const auto found = std::find_if(branches.begin(), branches.end(), [&](const Branch& branch) {
        return branch.name == name && branch.stage == stage;
    });
    if (found == branches.end()) return nullptr;
    // With other inputs, the number of a later step stands for other work.
    return haveInputsChanged && std::ranges::any_of(found->changes, &BranchChange::step) ? nullptr : &*found;
}

const Input& Project::input(const std::string& name) const {
    std::error_code ignored;
    const InputEdits edited(*this);
    std::vector<const Input*> alike;
    for (const Input& candidate : inputs) {
        if (candidate.name != name && candidate.path.filename() != name &&
            !std::filesystem::equivalent(candidate.path, name, ignored))
            continue;
        if (edited.stateOf(candidate.name) == InputState::Removed) continue;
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

InputEdits::InputEdits(const Project& project) {
    for (std::size_t i = 0; i < project.edits.size(); ++i) {
        const bool adds = project.edits[i].kind == "add";
        for (const std::string& name : project.edits[i].photos)
            entries_.try_emplace(name, Entry{.state = adds ? InputState::Removed : InputState::Enabled,
                                             .wasAdded = adds,
                                             .isAddUndone = adds && i >= project.editsApplied});
    }
    for (const Edit* edit : project.editsInForce()) {
        for (const std::string& name : edit->photos) {
            if (edit->lapsed.contains(name)) continue;
            Entry& entry = entries_.at(name);
            const std::string mask = maskIn(*edit, &name - edit->photos.data());
            if (edit->kind == "mask" || (edit->kind == "add" && !mask.empty())) entry.mask = mask;
            if (edit->kind == "add" || edit->kind == "enable") entry.state = InputState::Enabled;
            if (edit->kind == "disable") entry.state = InputState::Disabled;
            if (edit->kind == "remove") entry.state = InputState::Removed;
        }
    }
}

const InputEdits::Entry& InputEdits::of(const std::string& name) const {
    static const Entry untouched;
    const auto found = entries_.find(name);
    return found == entries_.end() ? untouched : found->second;
}

}  // namespace maquette
