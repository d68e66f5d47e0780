#include "ui/session/titles.h"

#include "core/base/text.h"
#include "core/pipeline/edits/recipe.h"
#include "core/project/file_hash.h"
#include "ui/text.h"

namespace maquette {

QString settingTitle(const std::string& key) {
    return titleOf(key).replace('.', ' ').replace("Gps", "GPS").replace("Rgbd", "Recording");
}

QString editTitle(const Edit& edit) {
    if (edit.kind != "set") return toQt(describe(edit));
    if (edit.values.size() != 1) return "change " + toQt(counted(edit.values.size(), "setting"));
    const auto& [key, value] = *edit.values.begin();
    if (value.empty()) return "clear " + settingTitle(key);
    if (value == "true" || value == "false")
        return (value == "true" ? "switch on " : "switch off ") + settingTitle(key).remove(" enabled");
    return "set " + settingTitle(key) + " to " +
           toQt(namesFile(key) ? std::filesystem::path(value).filename().string() : value);
}

QString besideProject(const Project& project) {
    return toQt(project.folder.parent_path().string());
}

QString outputStem(const Project& project) {
    return toQt(std::filesystem::path(project.folder).replace_extension().string());
}

}  // namespace maquette
