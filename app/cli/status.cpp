#include "app/cli/status.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/cluster.h"
#include "app/cli/command.h"
#include "app/cli/json_forms.h"
#include "core/base/text.h"
#include "core/base/transform.h"
#include "core/pipeline/bounds.h"
#include "core/pipeline/edits/lost.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/map_statement.h"
#include "core/pipeline/photo_table.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/register_stage.h"
#include "core/project/project_file.h"
#include "core/project/video_frames.h"

namespace maquette::cli {
namespace {

bool isWhole(double number) {
    return number == std::floor(number) && std::abs(number) < 1e15;
}

Json stageJson(const Workspace& workspace, const StageStatus& status, bool wasAskedFor) {
    Json json{{"name", status.name},
              {"state", nameOf(status.state)},
              {"seconds", status.manifest ? status.manifest->seconds : 0.0}};
    if (status.state == StageState::Failed)
        json["error"] = {{"code", status.errorCode}, {"message", status.errorMessage}};
    if (status.capture != kNone && workspace.captures().size() > 1)
        json["capture"] = workspace.captures()[status.capture].name;
    if (!status.manifest) return json;
    if (status.isOutdated) json["outdated"] = true;
    if (!status.computedNow) json["cached"] = true;
    if (!status.computedNow && wasAskedFor) json["seconds"] = 0.0;
    json["backend"] = status.manifest->backend;
    for (const auto& [name, value] : workspace.figuresOf(status))
        json["figures"][name] = isWhole(value) ? Json(std::int64_t(value)) : Json(value);
    return json;
}

Json toJson(const Georeference& reference) {
    Json json{
        {"crs", reference.crs.name}, {"origin", jsonOf(reference.origin)}, {"control_points", Json::array()}};
    if (reference.gpsCount > 0)
        json["gps"] = {{"photos", reference.gpsCount},
                       {"horizontal_error_m", reference.gpsAcrossM},
                       {"vertical_error_m", reference.gpsHeightM > 0 ? Json(reference.gpsHeightM) : Json()}};
    const SurveyErrors checks = errorsOf(reference, true);
    json["accuracy"] = {{"checked", checks.count > 0},
                        {"check_points", checks.count},
                        {"horizontal_error_m", checks.count > 0 ? Json(checks.levelM) : Json()},
                        {"vertical_error_m", checks.heightM ? Json(*checks.heightM) : Json()},
                        {"message", accuracyStatement(reference)}};
    for (const ControlError& point : reference.control) {
        const bool located = point.markCount >= 2;
        json["control_points"].push_back({{"name", point.name},
                                          {"used", point.used},
                                          {"check", point.isCheck},
                                          {"marks", point.markCount},
                                          {"error_m", located ? Json(norm(point.errorM)) : Json()},
                                          {"offset_m", located ? jsonOf(point.errorM) : Json()}});
    }
    return json;
}

/// Null for a model that lies in no coordinate system.
Json coordinatesJson(const Workspace& workspace) try {
    if (!hasMapSystem(workspace)) return {};
    const MapFrame frame = mapFrameOf(workspace);
    const MapSystem& system = frame.system();
    Json json{{"crs", system.name},
              {"title", system.title},
              {"unit", system.unit},
              {"height_unit", system.heightUnit},
              {"heights_from", system.heightsFrom},
              {"origin", jsonOf(frame.mapFromWorld({}))},
              {"ground_scale", frame.worldUnitM()}};
    if (const auto& change = frame.change())
        json["change"] = {{"from", change->from},
                          {"method", change->method},
                          {"accuracy_m", change->accuracyM ? Json(*change->accuracyM) : Json()}};
    return json;
} catch (const Error& error) {
    return {{"problem", error.what()}};
}

/// How each two scans overlap; empty for other projects.
Json pairsJson(const Workspace& workspace) {
    Json pairs = Json::array();
    for (const Reader& capture : workspace.results().captures()) {
        const auto alignment = capture.read(kAlignment);
        const std::vector<std::string> names = capture.namesOf(capture.rosterOf(kAlignment));
        for (const ScanOverlap& pair : alignment ? alignment->overlaps : std::vector<ScanOverlap>())
            pairs.push_back({{"first", names.at(pair.first)},
                             {"second", names.at(pair.second)},
                             {"overlap", pair.overlap},
                             {"residual", pair.residual},
                             {"unconstrained", pair.unconstrained}});
    }
    return pairs;
}

Json capturesJson(const Workspace& workspace) {
    const auto placement = workspace.results().read(kPlacement);
    Json captures = Json::array();
    for (const Capture& capture : workspace.captures()) {
        const CapturePose pose = placement ? placement->captures.at(captures.size()) : CapturePose{};
        Json json{{"name", capture.name},
                  {"kind", capture.kind->name},
                  {"used", pose.fate == CaptureFate::Placed},
                  {"reason", reasonFor(pose)}};
        if (placement && pose.fate == CaptureFate::Placed) json["scale"] = pose.worldFromCapture.scale;
        captures.push_back(std::move(json));
    }
    return captures;
}

Json lensesJson(const Workspace& workspace) {
    Json lenses = Json::array();
    for (const Reader& capture : workspace.results().captures()) {
        const auto poses = capture.kind().hasCameras ? capture.read(kPoses) : nullptr;
        if (!poses) continue;
        const SparseModel model = withoutSpins({poses->lenses, poses->photos});
        std::map<int, int> counts;
        for (const PhotoPose& pose : model.photos)
            if (pose.placed) ++counts[pose.lens];
        for (const auto& [index, count] : counts) {
            const Lensd& lens = poses->lenses.at(index);

            lenses.push_back({{"model", kindOfLens(lens)},
                              {"focal_px", lens.fx},
                              {"photos", count},
                              {"rolling_shutter", lens.rolls}});
        }
    }
    return lenses;
}

/// The back end of the furthest result.
std::string backendOf(const Workspace& workspace, Console& console) {
    for (auto status = workspace.stages().rbegin(); status != workspace.stages().rend(); ++status)
        if (status->manifest) return status->manifest->backend;
    return nameOf(console.backend().kind());
}

std::string statusText(const Workspace& workspace) {
    const Project& project = workspace.project();
    const std::vector<InputStatus> inputs = workspace.inputs();
    std::vector<std::string> lines{project.folder.string(), "", "Stages:"}, used;
    for (const StageStatus& status : workspace.listedStages())
        lines.push_back("  " + stageLine(status, false));
    for (const InputStatus& input : inputs)
        if (input.used) used.push_back(input.name);
    lines.push_back(fmt::format("\nIn use, {} of {}: {}", used.size(), counted(inputs.size(), "input"),
                                joined(used, ", ")));
    for (const std::string& finding : findings(workspace)) lines.push_back(finding);
    if (const Json captures = capturesJson(workspace); captures.size() > 1) {
        lines.emplace_back("\nCaptures:");
        for (const Json& capture : captures)
            lines.push_back("  " + capture["name"].get<std::string>() +
                            (capture.contains("scale")
                                 ? fmt::format(", scaled by {:.5g}", capture["scale"].get<double>())
                             : capture["used"] ? ""
                                               : ", left out"));
    }
    const Json pairs = pairsJson(workspace);
    if (!pairs.empty()) lines.emplace_back("\nOverlap  Residual  Scans");
    for (const Json& pair : pairs)
        lines.push_back(fmt::format("{:>5.0f} %  {:>8.3g}  {}, {}", 100 * pair["overlap"].get<double>(),
                                    pair["residual"].get<double>(), pair["first"].get<std::string>(),
                                    pair["second"].get<std::string>()));
    if (!project.edits.empty()) lines.emplace_back("\nEdits:");
    for (std::size_t i = 0; i < project.edits.size(); ++i)
        lines.push_back(
            fmt::format("  {}{}", describe(project.edits[i]), i < project.editsApplied ? "" : " (undone)"));
    if (!project.branches.empty()) lines.emplace_back("\nBranches:");
    for (const Branch& branch : project.branches)
        lines.push_back(fmt::format("  {} of {}{}", branch.name, branch.stage,
                                    project.branchOf(branch.stage) == &branch ? " (followed)" : ""));
    return joined(lines, "\n") + '\n';
}

/// Without a copy of the project.
Workspace workspaceOf(Project project, Backend& backend) {
    Graph graph = graphOf(project);
    auto store = std::make_shared<ResultStore>(project.folder, backend);
    return {std::move(project), std::move(graph), std::move(store), ResultStore::Check::Header};
}

void showStatus(const Arguments& arguments, Console& console) {
    const OpenProject open(loadProject(arguments.one("PROJECT")));
    const Workspace& workspace = open.workspace();
    Json json = console.wantsJson() ? statusJson(workspace, backendOf(workspace, console)) : Json::object();
    std::string text = console.wantsJson() ? "" : statusText(workspace);
    addSlurmJobs(workspace.project(), json, text);
    console.result(json, text);
}

}  // namespace

OpenProject::OpenProject(Project project)
    : lease_(project.folder, Lease::Purpose::Use), workspace_(workspaceOf(std::move(project), *backend_)) {}

Json statusJson(const Workspace& workspace, const std::string& backend, const std::vector<int>& askedFor) {
    const Project& project = workspace.project();
    Json json{{"project", project.folder.string()},
              {"kind", kindOf(workspace.captures())},
              {"captures", capturesJson(workspace)}};
    if (!backend.empty()) json["backend"] = backend;
    json["stages"] = json["inputs"] = json["warnings"] = json["edits"] = json["branches"] = Json::array();
    for (const StageStatus& status : workspace.listedStages())
        json["stages"].push_back(stageJson(
            workspace, status, std::ranges::count(askedFor, workspace.graph().indexOf(status.name)) > 0));
    for (const InputStatus& input : workspace.inputs())
        json["inputs"].push_back({{"name", input.name}, {"used", input.used}, {"reason", input.reason}});
    for (const Warning& warning : workspace.warnings()) json["warnings"].push_back(jsonOf(warning));
    json["verdict"] = workspace.isSound() ? "sound" : "doubtful";
    json["audit"] = Json::array();
    for (const Manifest::Test& test : workspace.audit())
        json["audit"].push_back({{"name", test.name},
                                 {"passed", test.passed},
                                 {"message", test.message},
                                 {"photos", test.photos}});
    json["lenses"] = lensesJson(workspace);
    json["bounds"] = nullptr;
    if (const auto bounds = boundsOf(workspace))
        json["bounds"] = {
            {"min", jsonOf(bounds->lowest)}, {"max", jsonOf(bounds->highest)}, {"of", bounds->of}};
    if (std::ranges::count(workspace.captures(), &scansKind(), &Capture::kind) > 0)
        json["pairs"] = pairsJson(workspace);
    if (const auto reference = georeferenceOf(workspace)) json["georeference"] = toJson(*reference);
    if (Json coordinates = coordinatesJson(workspace); !coordinates.is_null())
        json["coordinates"] = std::move(coordinates);
    for (std::size_t i = 0; i < project.edits.size(); ++i)
        json["edits"].push_back({{"kind", project.edits[i].kind},
                                 {"description", describe(project.edits[i])},
                                 {"applied", i < project.editsApplied}});
    for (const Branch& branch : project.branches)
        json["branches"].push_back({{"name", branch.name},
                                    {"stage", branch.stage},
                                    {"followed", project.branchOf(branch.stage) == &branch}});
    return json;
}

void reportChange(Console& console, Project project, const std::string& message) {
    const OpenProject open(std::move(project));
    console.say(message);
    for (const auto& warnings : {videoWarnings(open.workspace().project()), editWarnings(open.workspace())})
        for (const Warning& warning : warnings) console.say(lineOf(warning));
    std::vector<std::string> stale;
    for (const StageStatus& status : open.workspace().listedStages())
        if (status.state == StageState::Stale) stale.push_back(status.name);
    if (!stale.empty()) console.say("Stale until the next run: " + joined(stale, ", ") + '.');
    if (console.wantsJson()) console.result(statusJson(open.workspace(), ""));
}

std::string stageLine(const StageStatus& status, bool duringRun) {
    if (!status.manifest)
        return std::string(
            trimmed(fmt::format("{:<12} {}  {}", status.name, nameOf(status.state), status.errorMessage)));
    std::vector<std::string> figures;
    for (auto [name, value] : status.manifest->figures) {
        std::replace(name.begin(), name.end(), '_', ' ');
        figures.push_back(isWhole(value) ? fmt::format("{} {:.0f}", name, value)
                                         : fmt::format("{} {:.4g}", name, value));
    }
    const std::string time =
        duringRun && !status.computedNow ? "cached" : fmt::format("{:.2f} s", status.manifest->seconds);
    return std::string(trimmed(fmt::format("{:<12} done {:>9}{}{}  {}", status.name, time,
                                           duringRun ? "" : " on " + status.manifest->backend,
                                           status.isOutdated ? ", outdated" : "", joined(figures, ", "))));
}

std::vector<std::string> findings(const Workspace& workspace) {
    std::vector<std::string> lines = mapStatement(workspace);
    // The warning about a capture that is left out speaks for all its inputs.
    const Json captures = capturesJson(workspace);
    for (const InputStatus& input : workspace.inputs())
        if (!input.used && (input.photo < 0 || captures[workspace.photos()[input.photo].capture]["used"]))
            lines.push_back(fmt::format("Not used: {}. {}", input.name, input.reason));
    for (const Warning& warning : workspace.warnings()) lines.push_back(lineOf(warning));
    if (!workspace.audit().empty()) lines.push_back(verdictOf(workspace));
    return lines;
}

Command statusCommand() {
    return {
        "status", "Shows a project's stages, inputs, warnings and edits", {projectParameter()}, showStatus};
}

}  // namespace maquette::cli
