#include "core/pipeline/borrowed_settings.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/text_file.h"
#include "core/pipeline/graph/settings.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestRecipe = 256 << 20;

/// These name the points or the photos of one capture.
bool isOfOneCapture(const std::string& key) {
    return key == "control.file" || key == "control.check" || key == "gps.file";
}

SettingValues settingsAt(const fs::path& recipe) {
    std::error_code ignored;
    const fs::path file =
        fs::is_regular_file(recipe, ignored) ? fs::canonical(recipe) : locateProject(recipe) / "project.json";
    try {
        return projectFromJson(decodeText(readAtMost(file, kLargestRecipe), file), file.parent_path())
            .settings;
    } catch (const Error& error) {
        if (error.info().code != "damaged_project") throw;
        throw Error({.code = "not_a_project",
                     .subject = file.string(),
                     .cause = "it cannot be read as a project: " + error.info().cause,
                     .remedy = "Name a project's folder, or its project.json."});
    }
}

}  // namespace

std::string BorrowedSettings::note() const {
    return leftOut.empty() ? ""
                           : "Left out, as they do not apply to this capture: " + joined(leftOut, ", ") + '.';
}

BorrowedSettings borrowSettings(const Project& project, const fs::path& recipe) {
    SettingValues theirs = settingsAt(recipe);
    BorrowedSettings borrowed;
    for (const auto& [setting, defaultValue] : allSettings(project)) {
        if (isOfOneCapture(setting.key)) continue;
        if (const auto given = theirs.extract(setting.key))
            borrowed.values[setting.key] = given.mapped();
        else if (setting.get() != defaultValue)
            borrowed.values[setting.key] = defaultValue;
    }
    for (const auto& [key, value] : theirs)
        if (!value.empty()) borrowed.leftOut.push_back(key);
    borrowed.values = checkedSettings(project, borrowed.values);
    return borrowed;
}

}  // namespace maquette
