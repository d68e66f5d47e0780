#include "core/pipeline/edits/recipe.h"

#include "core/base/text.h"
#include "core/pipeline/edits/many_masks.h"
#include "core/project/following.h"
#include "core/project/inputs.h"
#include "core/project/video_frames.h"

namespace maquette {

Edit settingsEdit(const Project& project, const SettingValues& values) {
    return {.kind = "set", .values = checkedSettings(project, values)};
}

Edit photosEdit(const Project& project, const std::string& kind, const std::vector<std::string>& names) {
    checkEdit(!names.empty(), kind, "no input is named",
              "Give one or more names that \"maquette status\" lists.");
    Edit edit{.kind = kind};
    for (const std::string& name : names) edit.photos.push_back(project.input(name).name);
    return edit;
}

std::size_t addInputs(Project& project, const std::vector<Input>& found, IfRemoved ifRemoved) {
    std::set<std::filesystem::path> known;
    std::set<std::string> strayed;  // Contents that have left their places.
    for (const Input& input : project.inputs) {
        known.insert(input.path);
        if (isMissing(input)) strayed.insert({input.contents, input.hash});
    }
    std::set<std::string> named;
    changeInputs(project, [&] {
        for (std::string& name : mergeInputs(project, withVideosAsFrames(found, project.folder)))
            named.insert(std::move(name));
    });
    const InputEdits edits(project);
    Edit add{.kind = "add"};
    std::size_t moved = 0;
    for (const Input& input : project.inputs) {
        if (!named.contains(input.name)) continue;
        const bool isNew = !known.contains(input.path);
        const bool returns = ifRemoved == IfRemoved::Return ? edits.stateOf(input.name) == InputState::Removed
                                                            : edits.isAddUndone(input.name);
        if (returns || (isNew && !edits.isNamed(input.name) && !strayed.contains(input.contents) &&
                        !strayed.contains(input.hash)))
            add.photos.push_back(input.name);
        else if (isNew)
            ++moved;
    }
    if (!add.photos.empty()) project.apply(withMasksOfLenses(project, add));
    return add.photos.size() + moved;
}

std::string describe(const Edit& edit) {
    if (edit.kind == "crop" && edit.numbers.empty()) return "uncrop";
    if (edit.kind == "boundary") return edit.numbers.empty() ? "no boundary" : "boundary";
    if (edit.kind == "measurement" && edit.values.contains("name"))
        return "measurement " + edit.values.at("name");
    if (edit.kind == "control" && edit.values.contains("points")) {
        const std::string& names = edit.values.at("points");
        const auto count = std::size_t(std::ranges::count(names, ',') + 1);
        return count > 1 ? counted(count, "control point")
                         : (edit.photos.empty() ? "control point " : "marks of ") + names;
    }
    std::vector<std::string> words{edit.kind};
    std::replace(words[0].begin(), words[0].end(), '_', ' ');
    if (!edit.photos.empty())
        words.push_back(edit.photos.size() == 1 ? edit.photos.front() : counted(edit.photos.size(), "photo"));
    if (edit.kind != "mask" && edit.kind != "add" && edit.kind != "scale")
        for (const auto& [key, value] : edit.values) words.push_back(key + '=' + value);
    return joined(words, " ");
}

EditActions inputActions() {
    constexpr std::size_t kAny = EditAction::kAnyNumber;
    return {{"disable", "NAME...", 1, kAny,
             [](Project& p, const Workspace&, const EditWords& w) { p.apply(photosEdit(p, "disable", w)); }},
            {"enable", "NAME...", 1, kAny,
             [](Project& p, const Workspace&, const EditWords& w) { p.apply(photosEdit(p, "enable", w)); }},
            {"remove", "NAME...", 1, kAny,
             [](Project& p, const Workspace&, const EditWords& w) { p.apply(photosEdit(p, "remove", w)); }}};
}

}  // namespace maquette
