// run and reconstruct.
#include <nlohmann/json.hpp>

#include "app/cli/cluster.h"
#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/pipeline/edits.h"
#include "core/pipeline/export.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/run.h"
#include "core/pipeline/shards.h"
#include "core/pipeline/timeline.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Parameter> withRunOptions(std::vector<Parameter> parameters) {
    parameters.insert(parameters.end(),
                      {{.name = "--until", .help = "Stops after this stage", .valueName = "STAGE"},
                       {.name = "--quality",
                        .help = "Depth maps of 800, 1600 or 3200 pixels; saved in the project",
                        .choices = {"draft", "normal", "high"}},
                       setParameter(),
                       {.name = "--record",
                        .help = "Keeps the steps' snapshots, for the window",
                        .count = Parameter::Count::Flag},
                       {.name = "--record-budget",
                        .help = "The most megabytes to record; 512 by default",
                        .valueName = "MB"}});
    return parameters;
}

SettingValues runSettings(const Arguments& arguments, const std::string& projectKind) {
    SettingValues values = arguments.pairs("--set");
    if (arguments.has("--quality")) values["quality"] = arguments.one("--quality");
    return checkedSettings(projectKind, values);
}

int lastStage(const Arguments& arguments, const std::string& projectKind) {
    return stageIndex(projectKind, arguments.one("--until", stagesOf(projectKind).back().name));
}

/// Run options are part of the recipe but not of the edit history, so that undo takes back what the user
/// edited.
void applyRunOptions(const Arguments& arguments, Project& project) {
    static_cast<void>(lastStage(arguments, project.kind));
    for (const auto& [key, value] : runSettings(arguments, project.kind)) project.settings[key] = value;
}

void runAndExport(const Arguments& arguments, Console& console, const Project& project,
                  const ExportRequest& exports) {
    const std::optional<Shard> shard = shardOf(arguments);
    Backend& backend = console.backend();
    const int last = lastStage(arguments, project.kind);
    const RunRequest request{.until = arguments.one("--until"),
                             .timeline = std::make_shared<Timeline>(
                                 std::size_t(arguments.integer("--record-budget", 512, 1, 1 << 20)) << 20),
                             .record = arguments.has("--record"),
                             .onStage = [&](const Workspace&, const StageStatus& status) {
                                 console.say(stageLine(status, true));
                             }};
    const auto store = std::make_shared<ResultStore>(project.folder, backend);
    Json status;
    console.runJob([&](JobControl& control) {
        const Workspace workspace = shard ? runShard(project, store, request, *shard, control)
                                          : runProject(project, store, request, control);
        if (shard && !workspace.stages()[last].manifest)
            console.say("This shard has done what it can; the rest waits for the others.");
        for (const std::string& finding : findings(workspace)) console.say(finding);
        exportResults(workspace, exports);
        status = statusJson(workspace, nameOf(backend.kind()), last);
    });
    if (!exports.mesh.empty()) console.say("Wrote " + exports.mesh.string() + '.');
    console.result(status);
}

void runStages(const Arguments& arguments, Console& console) {
    checkClusterOptions(arguments);
    const bool submits = arguments.has("--slurm");
    if (!submits)
        static_cast<void>(console.backend());  // Before the project changes, since it may be refused.
    const Project project = updateProject(arguments.one("PROJECT"),
                                          [&](Project& changed) { applyRunOptions(arguments, changed); });
    if (submits)
        submitRun(arguments, console, project, lastStage(arguments, project.kind));
    else
        runAndExport(arguments, console, project, {});
}

/// Beside the mesh and named after it, or else here and named after the first input.
fs::path defaultProjectFolder(const Arguments& arguments) {
    if (arguments.has(kOutput)) return fs::path(arguments.one(kOutput)).replace_extension(".maquette");
    const fs::path input = fs::canonical(arguments.all("INPUT").front());
    return (fs::is_directory(input) ? input : input.parent_path()).filename() += ".maquette";
}

void reconstruct(const Arguments& arguments, Console& console) {
    console.startBackend();
    const fs::path named = arguments.one("--project");
    const std::vector<Input> inputs = inputsToAdd(arguments, console);
    Project recipe = recipeFor(named.empty() ? defaultProjectFolder(arguments) : named, inputs);
    applyRunOptions(arguments, recipe);
    const ExportRequest exports{.mesh = arguments.one(kOutput), .up = upAxis(arguments)};
    checkExport(recipe, exports);
    if (!exports.mesh.empty() && lastStage(arguments, recipe.kind) < stageIndex(recipe.kind, "mesh"))
        refuseUsage("-o", "it writes the mesh, but --until stops before that",
                    "Leave one of them out; \"maquette export\" writes earlier results.");
    static_cast<void>(console.backend());

    const auto extend = [&](Project& project) {
        addInputs(project, inputs);
        applyRunOptions(arguments, project);
    };
    const Project project = named.empty()      ? createOrReuse(recipe)
                            : isProject(named) ? updateProject(named, extend)
                                               : createProject(recipe);
    console.say("Project: " + project.folder.string());
    runAndExport(arguments, console, project, exports);
}

}  // namespace

Command runCommand() {
    std::vector<Parameter> parameters = withRunOptions({projectParameter()});
    for (const Parameter& parameter : clusterParameters()) parameters.push_back(parameter);
    return {"run", "Computes the stages of a project that are not done", parameters, runStages};
}

Command reconstructCommand() {
    return {"reconstruct", "Makes or extends a project, runs it and writes the mesh",
            withRunOptions(
                {inputsParameter(),
                 {.name = "--project",
                  .help = "The project; by default it is named after the mesh",
                  .valueName = "PROJECT"},
                 {.name = kOutput, .help = "The mesh to write, as GLB, OBJ, PLY or STL", .valueName = "MESH"},
                 upParameter()}),
            reconstruct};
}

}  // namespace maquette::cli
