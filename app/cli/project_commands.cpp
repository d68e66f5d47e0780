// new, add, set and demo: the commands that solve nothing.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/base/text.h"
#include "core/pipeline/kept_cameras.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/project_files.h"
#include "core/pipeline/sample.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/sample_scans.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

using Count = Parameter::Count;

void makeProject(const Arguments& arguments, Console& console) {
    const Reading reading = inputsToAdd(arguments, console);
    Project recipe = recipeFor(arguments.one("PROJECT"), reading.inputs, arguments.pairs("--set"));
    recipe.settings = withRecipe(recipe.settings, recipe, arguments, console);
    adoptLists(recipe, reading);
    const Project project = createProject(recipe);
    reportChange(
        console, project,
        fmt::format("Made {} with {}.", arguments.one("PROJECT"), counted(project.inputs.size(), "input")));
}

void addToProject(const Arguments& arguments, Console& console) {
    const Reading found = inputsToAdd(arguments, console);
    std::size_t count = 0;
    bool hasChanged = false;
    const Project project = updateSteadily(arguments.one("PROJECT"), [&](Project& changed, const Workspace&) {
        const auto stateOf = [&] {
            return std::pair(rolesInUse(changed.inputs, changed.settings), changed.editsApplied);
        };
        const auto before = stateOf();
        count = applyReading(changed, found);
        hasChanged = stateOf() != before;
    });
    reportChange(console, project,
                 count > 0    ? "Added " + counted(count, "input") + '.'
                 : hasChanged ? "No input is new, but files have new roles."
                              : "The project has all of these already.");
}

void listSettings(const Project& project, Console& console, bool asText) {
    Json list = Json::array();
    std::string text;
    for (const auto& [setting, defaultValue] : allSettings(project)) {
        const char* type = std::array{"flag", "integer", "real", "choice", "text"}[std::size_t(setting.type)];
        Json entry{{"key", setting.key},
                   {"value", setting.get()},
                   {"default", defaultValue},
                   {"type", type},
                   {"help", setting.help}};
        if (setting.type == SettingType::Choice) entry["choices"] = setting.choices;
        if (setting.minimum < setting.maximum)
            entry.update({{"minimum", setting.minimum}, {"maximum", setting.maximum}});
        list.push_back(entry);
        const std::string changed = setting.get() == defaultValue
                                        ? ""
                                        : " Default: " + (defaultValue.empty() ? "none" : defaultValue) + '.';
        const std::string range = rangeOf(setting).empty() ? "" : " (" + rangeOf(setting) + ')';
        text += fmt::format("{}={}\n    {}{}{}\n", setting.key, setting.get(), setting.help, range, changed);
    }
    console.result({{"settings", list}}, asText ? text : "");
}

void changeSettings(const Arguments& arguments, Console& console) {
    const SettingValues values = arguments.pairs("PAIR");
    if (values.empty() && !arguments.has("--recipe"))
        return listSettings(loadProject(arguments.one("PROJECT")), console, true);
    Edit edit;
    const Project project = updateProject(arguments.one("PROJECT"), [&](Project& changed) {
        edit = settingsEdit(changed, withRecipe(values, changed, arguments, console));
        if (!edit.values.empty()) changed.apply(edit);
    });
    console.say(edit.values.empty() ? "The project has those settings already."
                                    : "Done: " + describe(edit) + '.');
    listSettings(project, console, false);
}

/// Its files have the usual names of real captures, so none is written among files of the user's.
void render(const Arguments& arguments, Console& console, std::vector<std::string> claims,
            std::vector<std::string> reserves,
            const std::function<void(const std::filesystem::path&, JobControl&)>& write) {
    const Parts parts{arguments.one("FOLDER"), '.' + arguments.one("--kind", "photos") + ".rendered",
                      std::move(claims), std::move(reserves)};
    console.runJob([&](JobControl& control) {
        StagedParts staged(parts, overwriteOf(arguments));
        write(staged.folder(), control);
        staged.commit();
    });
}

int demoWidth(const Arguments& arguments, int usual) {
    return arguments.integer("--width", usual, 64, 8192);
}

void sayRendered(Console& console, const std::string& what, const std::filesystem::path& folder) {
    console.say(fmt::format("Rendered {} into {}. Next: maquette reconstruct on that folder.", what,
                            folder.string()));
}

void renderDemoRecording(const Arguments& arguments, Console& console) {
    SampleRecordingOptions options;
    options.frameCount = arguments.integer("--count", options.frameCount, 2, 100'000);
    options.width = demoWidth(arguments, options.width);
    const std::filesystem::path folder = arguments.one("FOLDER");
    render(arguments, console,
           {"depth/0[0-9][0-9][0-9][0-9][0-9].png", "color/0[0-9][0-9][0-9][0-9][0-9].jpg", "intrinsics.json",
            "truth.txt"},
           {"depth", "color"},
           [&](const auto& place, JobControl& control) { writeSampleRecording(place, options, control); });
    sayRendered(console, counted(options.frameCount, "frame"), folder);
    console.result({{"recording", folder.string()}, {"truth", (folder / "truth.txt").string()}});
}

void renderDemoScans(const Arguments& arguments, Console& console) {
    SampleScansOptions options;
    options.scanCount = arguments.integer("--count", options.scanCount, 2, 1000);
    options.width = demoWidth(arguments, options.width);
    const std::filesystem::path folder = arguments.one("FOLDER");
    render(arguments, console, {"scan[0-9][0-9].ply", "truth.txt"}, {},
           [&](const auto& place, JobControl& control) { writeSampleScans(place, options, control); });
    sayRendered(console, counted(options.scanCount, "scan"), folder);
    console.result({{"scans", folder.string()}, {"truth", (folder / "truth.txt").string()}});
}

void renderDemo(const Arguments& arguments, Console& console) {
    if (arguments.one("--kind") == "scans") return renderDemoScans(arguments, console);
    if (arguments.one("--kind") == "rgbd") return renderDemoRecording(arguments, console);
    SampleOptions options;
    options.photoCount = arguments.integer("--count", options.photoCount, 2, 5000);
    options.width = demoWidth(arguments, options.width);
    options.height = options.width * 3 / 4;
    const std::filesystem::path folder = arguments.one("FOLDER");
    const std::filesystem::path images = folder / "images";
    render(arguments, console,
           {"images/[0-9][0-9][0-9].jpg", "truth/cameras.*", "truth/images.*", "truth/points3D.*"},
           {"images", "truth"},
           [&](const auto& place, JobControl& control) { writeSample(place, options, control); });
    sayRendered(console, counted(options.photoCount, "photo"), images);
    console.result({{"images", images.string()}, {"truth", (folder / "truth").string()}});
}

}  // namespace

Command newCommand() {
    return {"new",
            "Makes a project",
            {projectParameter(), inputsParameter(), setParameter(), recipeParameter(), roleParameter()},
            makeProject};
}

Command addCommand() {
    return {"add",
            "Adds inputs to a project",
            {projectParameter(), inputsParameter(), roleParameter()},
            addToProject};
}

Command setCommand() {
    return {
        "set",
        "Changes a project's settings, or lists them",
        {projectParameter(), {.name = "PAIR", .help = "KEY=VALUE", .count = Count::Many}, recipeParameter()},
        changeSettings};
}

Command demoCommand() {
    return {
        "demo",
        "Renders a sample capture, with its truth",
        {{.name = "FOLDER", .help = "Gets the capture and its truth", .required = true},
         {.name = "--kind", .help = "The kind of capture", .choices = {"photos", "rgbd", "scans"}},
         {.name = "--count",
          .help = "How many photos, frames or scans; 24, 150 or 8 by default",
          .valueName = "N"},
         {.name = "--width", .help = "Their width in pixels; 1024, 640 or 400 by default", .valueName = "N"},
         overwriteParameter()},
        renderDemo};
}

}  // namespace maquette::cli
