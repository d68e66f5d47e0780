// check, clean and relink.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/json_forms.h"
#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/check.h"
#include "core/pipeline/clean.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/project_files.h"
#include "core/project/project_file.h"
#include "core/project/relink.h"

namespace maquette::cli {
namespace {

using Count = Parameter::Count;

/// Fills in the reading's files and warnings.
Project captureToCheck(const Arguments& arguments, Reading& reading) {
    const std::vector<std::filesystem::path> paths = inputPaths(arguments);
    Project project;
    if (paths.size() == 1 && isProject(paths.front())) {
        if (arguments.has("--role"))
            refuseUsage("--role", "a project's files have their roles",
                        "Change them with \"maquette add PROJECT FOLDER --role\".");
        project = loadProject(paths.front());
        reading.files = filesOf(project);
    } else {
        reading = readFolders(paths, RoleRules::from(arguments.all("--role")));
        project = recipeFor({}, reading.inputs);
        adoptLists(project, reading);
    }
    SettingValues values = arguments.pairs("--set");
    if (arguments.has("--quality")) values["quality"] = arguments.one("--quality");
    for (const auto& [key, value] : checkedSettings(project, values)) project.settings[key] = value;
    return project;
}

std::vector<std::string> linesAbout(const std::vector<FileRole>& files) {
    constexpr std::size_t kNamesShown = 2;
    std::vector<std::string> lines;
    for (const RoleGroup& group : groupsOf(files)) {
        const FileRole& first = *group.files.front();
        const std::string names = group.files.size() == 1
                                      ? first.name
                                      : first.name + (group.files.size() > kNamesShown ? " to " : " and ") +
                                            group.files.back()->name;
        lines.emplace_back(trimmed(fmt::format("{:<13}{} ({}). {}", first.isUsed ? "Found:" : "Passed over:",
                                               group.title(), names, first.reason)));
    }
    return lines;
}

void checkInputs(const Arguments& arguments, Console& console) {
    console.startBackend();
    Reading reading;
    const Project project = captureToCheck(arguments, reading);
    const BackendKind backend = console.backend().kind();
    CaptureCheck check;
    console.runJob([&](JobControl& control) { check = checkCapture(project, backend, control); });
    check.warnings.insert(check.warnings.begin(), reading.warnings.begin(), reading.warnings.end());

    Json json{{"kind", kindOf(capturesOf(project))}, {"backend", nameOf(backend)}};
    json["estimate"] = {{"seconds", check.estimate.seconds},
                        {"memory_bytes", std::uint64_t(check.estimate.memoryBytes)},
                        {"disk_bytes", std::uint64_t(check.estimate.diskBytes)}};
    for (const Estimate::Addition& one : check.estimate.onRequest)
        json["estimate"]["on_request"][one.stage] = {{"seconds", one.seconds},
                                                     {"disk_bytes", std::uint64_t(one.diskBytes)}};
    json["inputs"] = json["warnings"] = json["cameras"] = json["files"] = Json::array();
    for (const FileRole& file : reading.files)
        json["files"].push_back({{"name", file.name},
                                 {"role", nameOf(file.role)},
                                 {"used", file.isUsed},
                                 {"reason", file.reason}});
    std::vector<std::string> lines = linesAbout(reading.files);
    lines.push_back(check.summary);
    for (const CameraGroup& group : check.cameras) {
        json["cameras"].push_back({{"name", group.name},
                                   {"width", group.width},
                                   {"height", group.height},
                                   {"focal_px", group.focalPx > 0 ? Json(group.focalPx) : Json()},
                                   {"photos", group.photoCount}});
        lines.push_back("  " + describe(group));
    }
    for (const InputStatus& input : check.inputs)
        json["inputs"].push_back({{"name", input.name}, {"used", input.used}, {"reason", input.reason}});
    for (const Warning& warning : check.warnings) {
        json["warnings"].push_back(jsonOf(warning));
        lines.push_back(lineOf(warning));
    }
    if (check.warnings.empty()) lines.emplace_back("Nothing is wrong that can be seen before matching.");
    lines.push_back(describe(check.estimate));
    console.result(json, joined(lines, "\n") + '\n');
}

void clean(const Arguments& arguments, Console& console) {
    const Cleaned cleaned = (arguments.has("--dry-run") ? freeableIn : cleanProject)(
        arguments.one("PROJECT"), arguments.has("--all") ? CleanScope::AllResults : CleanScope::Unused);
    console.say(fmt::format("{} {} in {}.", arguments.has("--dry-run") ? "Would free" : "Freed",
                            describeBytes(double(cleaned.bytes)), counted(cleaned.files, "file")));
    console.result({{"files", cleaned.files}, {"bytes", cleaned.bytes}});
}

void relink(const Arguments& arguments, Console& console) {
    std::vector<std::string> found;
    const Project project = updateProject(arguments.one("PROJECT"), [&](Project& changed) {
        found = relinkInputs(changed, inputPaths(arguments));
    });
    const std::vector<std::string> missing = missingInputs(project);
    if (found.empty() && !missing.empty())
        throw Error(
            {.code = "missing_input",
             .subject = joined(arguments.all("INPUT"), ", "),
             .cause = "no file here has the contents of " + missing.front() + " or another missing input",
             .remedy = "Name the folder that they were moved to."});
    console.say(found.empty() ? "No input is missing."
                              : "Found " + counted(found.size(), "input") + " again.");
    if (!missing.empty()) console.say("Still missing: " + joined(missing, ", ") + '.');
    console.result({{"relinked", found}, {"missing", missing}});
}

}  // namespace

Command checkCommand() {
    return {
        "check",
        "Says what is wrong with a capture, and the time, memory and disk it needs",
        {{.name = "INPUT",
          .help = "Folders or files, or one project",
          .count = Count::Many,
          .required = true},
         {.name = "--quality", .help = "The quality to estimate for", .choices = {"draft", "normal", "high"}},
         setParameter(),
         roleParameter()},
        checkInputs};
}

Command cleanCommand() {
    return {"clean",
            "Frees the results that a project no longer refers to",
            {projectParameter(),
             {.name = "--all", .help = "Frees the current results too", .count = Count::Flag},
             {.name = "--dry-run", .help = "Only says how much it would free", .count = Count::Flag}},
            clean};
}

Command relinkCommand() {
    return {"relink",
            "Finds a project's moved or renamed inputs again",
            {projectParameter(),
             {.name = "INPUT", .help = "Where to look", .count = Count::Many, .required = true}},
            relink};
}

}  // namespace maquette::cli
