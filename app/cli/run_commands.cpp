// run, reconstruct and export.
#include <nlohmann/json.hpp>

#include "app/cli/cluster.h"
#include "app/cli/export_options.h"
#include "app/cli/status.h"
#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/kept_cameras.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/project_files.h"
#include "core/pipeline/run.h"
#include "core/pipeline/timeline.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Parameter> withRunOptions(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {{.name = "--until",
          .help = "Computes only these stages, with commas between them, and those that they need",
          .valueName = "STAGE"},
         {.name = "--quality",
          .help = "How fine the model is; saved in the project",
          .choices = {"draft", "normal", "high"}},
         setParameter(),
         recipeParameter(),
         {.name = "--strict",
          .help = "Exits with status 3 if the verdict is doubtful",
          .count = Parameter::Count::Flag},
         {.name = "--record",
          .help = "Keeps the steps' snapshots, for the window",
          .count = Parameter::Count::Flag},
         {.name = "--record-budget",
          .help = "The most megabytes to record; 512 by default",
          .valueName = "MB"}});
    return parameters;
}

/// Run options are part of the recipe but not of the edit history, so that undo takes back what the user
/// edited.
void applyRunOptions(const Arguments& arguments, Console& console, Project& project,
                     void (Project::*set)(const SettingValues&)) {
    SettingValues values = arguments.pairs("--set");
    if (arguments.has("--quality")) values["quality"] = arguments.one("--quality");
    (project.*set)(checkedSettings(project, withRecipe(values, project, arguments, console)));
    static_cast<void>(graphOf(project).leadingTo(namedStages(arguments)));
}

/// What --until names, or else what the exports need, or else nothing for the whole run.
std::vector<std::string> targetsOf(const Arguments& arguments, const Project& project,
                                   const ExportRequest& exports) {
    return !namedStages(arguments).empty() ? namedStages(arguments) : targetsOf(graphOf(project), exports);
}

/// Computes what the exports can do without, so a failure does not stop them.
void enrich(Workspace& workspace, RunRequest request, const ExportRequest& exports, JobControl& control,
            Console& console) {
    request.targets = furtherTargetsOf(workspace, exports);
    if (request.targets.empty()) return;
    request.onStage = [&](const Workspace&, const StageStatus& status) {
        if (status.stage->isOnRequest) console.say(stageLine(status, true));
    };
    try {
        workspace = runProject(workspace, request, control);
    } catch (const Error& error) {
        console.say(error.what());
    }
}

/// Returns the project's status, with what was exported.
Json runAndExport(const Arguments& arguments, Console& console, const Project& project,
                  const ExportRequest& exports) {
    Backend& backend = console.backend();
    const RunRequest request{
        .targets = targetsOf(arguments, project, exports),
        .timeline = std::make_shared<Timeline>(
            std::size_t(arguments.integer("--record-budget", 512, 1, 1 << 20)) << 20),
        .record = arguments.has("--record"),
        .onStage = [&](const Workspace&, const StageStatus& status) { console.say(stageLine(status, true)); },
        .shard = shardOf(arguments).value_or(Shard{}),
        .budget = console.budget()};
    const Lease lease(project.folder, Lease::Purpose::Use);  // From the run to the end of the exports.
    const auto store = std::make_shared<ResultStore>(project.folder, backend);
    Json status;
    console.runJob([&](JobControl& control) {
        Workspace workspace = shardOf(arguments) ? runShard(project, store, request, control)
                                                 : runProject(project, store, request, control);
        if (namedStages(arguments).empty() && request.shard.count == 1)
            enrich(workspace, request, exports, control, console);
        const std::vector<int> asked = workspace.graph().leadingTo(request.targets);
        const auto isLeft = [&](int index) {
            return !workspace.graph().nodes[index].isSkipped && !isUpToDate(workspace.everyStage()[index]);
        };
        if (std::ranges::any_of(asked, isLeft))
            console.say("This shard has done what it can; the rest waits for the others.");
        for (const std::string& finding : findings(workspace)) console.say(finding);
        if (console.wantsJson()) status = statusJson(workspace, nameOf(backend.kind()), asked);
        if (constexpr int kDoubtful = 3; arguments.has("--strict") && !workspace.isSound())
            console.status = kDoubtful;
        if (exports.paths.empty()) return;
        const Json exported = exportAndTell(workspace, exports, control, console);
        status["written"] = exported["written"];
        // A mesh from before the last stage is what --until has asked for.
        for (const Json& warning : exported["warnings"])
            if (warning["code"] != "unfinished_mesh" && std::ranges::count(status["warnings"], warning) == 0)
                status["warnings"].push_back(warning);
    });
    return status;
}

void runStages(const Arguments& arguments, Console& console) {
    checkClusterOptions(arguments);
    const bool submits = arguments.has("--slurm");
    if (!submits)
        static_cast<void>(console.backend());  // Before the project changes, since it may be refused.
    const Project project = updateProject(arguments.one("PROJECT"), [&](Project& changed) {
        applyRunOptions(arguments, console, changed, &Project::setLasting);
    });
    if (submits)
        submitRun(arguments, console, project);
    else
        console.result(runAndExport(arguments, console, project, {}));
}

void exportProject(const Arguments& arguments, Console& console) {
    const ExportRequest request = exportRequestOf(arguments);
    if (request.paths.empty()) {
        std::vector<std::string> flags;
        for (const Export& one : allExports()) flags.push_back("--" + one.name);
        refuseUsage("maquette export", "nothing to write is named",
                    "Give one of " + joined(flags, ", ") + '.');
    }
    const Project project = loadProject(arguments.one("PROJECT"));
    if (arguments.has("--run")) {
        checkExport(project, request);
        return console.result(runAndExport(arguments, console, project, request));
    }
    const OpenProject open(project);
    Json exported;
    console.runJob(
        [&](JobControl& control) { exported = exportAndTell(open.workspace(), request, control, console); });
    console.result(exported);
}

/// So that a run does not end without what it was started for.
void checkReach(const Arguments& arguments, const Project& project, const ExportRequest& exports) {
    const Graph graph = graphOf(project);
    const std::vector<int> reached = graph.leadingTo(targetsOf(arguments, project, exports));
    for (const Export& one : allExports()) {
        if (!exports.paths.contains(one.name) || one.explainsFailure) continue;
        const int target = graph.indexOf(one.target(graph));
        const auto serves = [&](int index) {
            return index == target ||
                   (makesMesh(graph.nodes[index].stage) && makesMesh(graph.nodes[target].stage));
        };
        if (std::ranges::none_of(reached, serves))
            refuseUsage(exports.paths.at(one.name).string(),
                        "--until stops before the " + one.name + " can be written",
                        "Leave one of them out; \"maquette export\" writes earlier results.");
    }
}

/// Beside the mesh and named after it, or else here and named after the first input.
fs::path defaultProjectFolder(const Arguments& arguments, const ExportRequest& exports) {
    if (exports.paths.contains("mesh"))
        return fs::path(exports.paths.at("mesh")).replace_extension(".maquette");
    const fs::path input = fs::canonical(arguments.all("INPUT").front());
    return (fs::is_directory(input) ? input : input.parent_path()).filename() += ".maquette";
}

void tellRemoved(Console& console, const Project& project, const std::vector<Input>& given) {
    std::set<fs::path> paths;
    for (const Input& input : given) paths.insert(input.path);
    const InputEdits edits(project);
    std::vector<std::string> names;
    for (const Input& input : project.inputs)
        if (paths.contains(input.path) && edits.stateOf(input.name) == InputState::Removed)
            names.push_back(input.name);
    if (!names.empty())
        console.say("Removed from the project, until \"maquette add\" names it: " + someOf(names) + '.');
}

void reconstruct(const Arguments& arguments, Console& console) {
    console.startBackend();
    ExportRequest exports = exportRequestOf(arguments);
    if (const std::string mesh = arguments.one(kOutput);
        !mesh.empty() && !exports.paths.emplace("mesh", mesh).second)
        refuseUsage("-o", "it is the same as --mesh", "Leave one of them out.");
    const Reading reading = inputsToAdd(arguments, console);
    const auto prepare = [&](Project& project) {
        applyRunOptions(arguments, console, project, &Project::setPassing);
        checkExport(project, exports);
        checkReach(arguments, project, exports);
        static_cast<void>(console.backend());  // Before the project changes, since it may be refused.
    };
    const fs::path named = arguments.one("--project");
    std::optional<Project> made;
    if (named.empty() || !isProject(named)) {
        Project recipe =
            recipeFor(named.empty() ? defaultProjectFolder(arguments, exports) : named, reading.inputs);
        prepare(recipe);
        made = named.empty() ? createOrReuse(recipe) : createUnlessProject(recipe);
        if (made && made->folder.filename() != resolved(recipe.folder).filename())
            console.say(recipe.folder.string() +
                        " is of other inputs. It is left alone, and its edits do not apply.");
    }
    const Project project =
        made ? withLists(*made, reading) : updateSteadily(named, [&](Project& changed, const Workspace&) {
            applyReading(changed, reading, IfRemoved::StayOut);
            prepare(changed);
        });
    if (made) checkExport(project, exports);  // Again, now that it has its lists of positions.
    tellRemoved(console, project, reading.inputs);
    console.say("Project: " + project.folder.string());
    console.result(runAndExport(arguments, console, project, exports));
}

std::vector<Parameter> withExports(std::vector<Parameter> parameters) {
    for (const Parameter& parameter : exportParameters()) parameters.push_back(parameter);
    return parameters;
}

}  // namespace

Command runCommand() {
    std::vector<Parameter> parameters = withRunOptions({projectParameter()});
    for (const Parameter& parameter : clusterParameters()) parameters.push_back(parameter);
    return {"run", "Computes the stages of a project that are not done", parameters, runStages};
}

Command reconstructCommand() {
    return {
        "reconstruct", "Makes or extends a project, and computes and writes what the exports need",
        withRunOptions(withExports({inputsParameter(),
                                    roleParameter(),
                                    {.name = "--project",
                                     .help = "The project; by default it is named after the mesh",
                                     .valueName = "PROJECT"},
                                    {.name = kOutput, .help = "The same as --mesh", .valueName = "MESH"}})),
        reconstruct};
}

Command exportCommand() {
    std::vector<Parameter> parameters = withExports({projectParameter()});
    parameters.push_back({.name = "--run",
                          .help = "First computes what is missing, stale or outdated",
                          .count = Parameter::Count::Flag});
    return {"export", "Writes a project's finished results", parameters, exportProject};
}

}  // namespace maquette::cli
