#include "core/pipeline/exports/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/edits/recipe.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/html.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_statement.h"

namespace maquette {
namespace {

constexpr const char* kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #23262d; background: #fff; max-width: 1100px;
       margin: 0 auto; padding: 32px 24px; }
h1 { margin: 0; font-size: 30px; overflow-wrap: anywhere; }
h2 { margin: 36px 0 12px; font-size: 19px; }
.muted, figcaption, th { color: #656b78; }
table { border-collapse: collapse; width: 100%; font-size: 14px; }
th, td { padding: 5px 16px 5px 0; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e6ea; }
td { overflow-wrap: break-word; max-width: 520px; }
th { font-weight: 600; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.problem { color: #b3400c; }
.changed { font-weight: 600; }
figure { display: inline-block; vertical-align: top; box-sizing: border-box; margin: 0; padding: 0 12px 12px 0;
         break-inside: avoid; }
figure.picture { width: 50%; }
figure.plot { width: 33.3%; min-width: 260px; }
figure img, figure svg { display: block; width: 100%; height: auto; border-radius: 6px; }
figcaption { font-size: 13px; padding-top: 4px; }
)";

/// What the solve and the texture made of one photo.
struct PhotoFigures {
    int points = 0;
    double errorSum = 0;
    int texturedFaces = 0;
};

std::vector<PhotoFigures> photoFigures(const Workspace& workspace, const SparseModel* model) {
    std::vector<PhotoFigures> figures(workspace.photos().size());
    if (model == nullptr) return figures;
    for (const TiePoint& point : model->points) {
        for (const Observation& seen : point.track) {
            const Vec3d inCamera = model->photos[seen.photo].cameraFromWorld * point.position;
            figures[seen.photo].points += 1;
            figures[seen.photo].errorSum +=
                norm(model->lensOf(seen.photo).residual(inCamera, seen.pixel.as<double>()));
        }
    }
    if (const auto mesh = workspace.results().read(kTexturedMesh)) {
        const Roster& roster = workspace.results().rosterOf(kTexturedMesh);
        for (const FaceTexture& face : mesh->faces)
            if (const int photo = photoIn(roster, face.photo); photo >= 0) figures[photo].texturedFaces += 1;
    }
    return figures;
}

std::string summary(const Workspace& workspace) {
    const std::vector<InputStatus> inputs = workspace.inputs();
    const auto used =
        std::count_if(inputs.begin(), inputs.end(), [](const InputStatus& one) { return one.used; });
    double seconds = 0, faces = 0;
    std::string state = "finished";
    for (const StageStatus& status : workspace.stages()) {
        if (status.state != StageState::Done && status.state != StageState::Skipped && state == "finished")
            state = fmt::format("stage {}: {}", status.name, nameOf(status.state));
        if (!status.manifest) continue;
        seconds += status.manifest->seconds;
        for (const auto& [name, value] : status.manifest->figures)
            if (name == "faces") faces = value;
    }
    return fmt::format("{} of {} used{} · {:.1f} s · {}", used, counted(inputs.size(), "input"),
                       faces > 0 ? " · " + counted(std::size_t(faces), "face") : "", seconds, state);
}

std::string warnings(const Workspace& workspace) {
    html::Table table({"Code", "Message"});
    for (const StageStatus& status : workspace.listedStages())
        if (status.state == StageState::Failed) table.add({status.errorCode, status.errorMessage}, "problem");
    for (const Warning& warning : workspace.warnings()) table.add({warning.code, warning.message});
    return table.markup().empty() ? "<p class=\"muted\">None.</p>\n" : table.markup();
}

std::string stages(const Workspace& workspace) {
    html::Table table({"Stage", "State", "Back end", "#Seconds", "Figures"});
    for (const StageStatus& status : workspace.listedStages()) {
        const Manifest manifest = status.manifest ? *status.manifest : Manifest{};
        std::vector<std::string> figures;
        for (const auto& [name, value] : manifest.figures)
            figures.push_back(html::words(name) + ' ' + html::number(value));
        table.add({status.name, status.isOutdated ? "outdated" : nameOf(status.state), manifest.backend,
                   status.manifest ? fmt::format("{:.2f}", manifest.seconds) : "", joined(figures, " · ")},
                  status.state == StageState::Failed ? "problem" : "");
    }
    return table.markup();
}

std::string inputs(const Workspace& workspace, const SparseModel* model) {
    const std::vector<PhotoFigures> figures = photoFigures(workspace, model);
    html::Table table({"Name", "Fate", "#Tie points", "#Error (px)", "#Textured faces"});
    for (const InputStatus& input : workspace.inputs()) {
        const PhotoFigures own = input.photo < 0 ? PhotoFigures{} : figures[input.photo];
        const auto count = [](int value) { return value > 0 ? std::to_string(value) : ""; };
        table.add({input.name, input.used ? "Used" : "Left out. " + input.reason, count(own.points),
                   own.points > 0 ? fmt::format("{:.2f}", own.errorSum / own.points) : "",
                   count(own.texturedFaces)},
                  input.used ? "" : "problem");
    }
    return table.markup();
}

std::string calibration(const Workspace& workspace, const SparseModel& solved) {
    const SparseModel model = withoutSpins({solved.lenses, solved.photos});
    constexpr const char* kModels[] = {"simple pinhole", "pinhole", "simple radial", "radial",
                                       "OpenCV",         "fisheye", "spherical"};
    html::Table table({"Model", "#Photos", "#Size", "#fx", "#fy", "#cx", "#cy", "Distortion"});
    for (int index = 0; index < int(model.lenses.size()); ++index) {
        const auto photos = std::ranges::count_if(workspace.photos(), [&](const Photo& photo) {
            const PhotoPose& pose = model.photos[photo.index];
            return pose.placed && pose.lens == index && workspace.captures()[photo.capture].kind->hasCameras;
        });
        const Lensd& lens = model.lenses[index];
        std::vector<std::string> terms;
        for (const auto& [name, value] : {std::pair{"k1", lens.k1},
                                          {"k2", lens.k2},
                                          {"k3", lens.k3},
                                          {"k4", lens.k4},
                                          {"p1", lens.p1},
                                          {"p2", lens.p2}})
            if (value != 0) terms.push_back(fmt::format("{} {:.5f}", name, value));
        if (solved.lenses[index].rolls) terms.emplace_back("rolling shutter");
        const auto pixels = [](double value) { return fmt::format("{:.2f}", value); };
        if (photos > 0)
            table.add({kModels[int(lens.model)], std::to_string(photos),
                       fmt::format("{} × {}", lens.width, lens.height), pixels(lens.fx), pixels(lens.fy),
                       pixels(lens.cx), pixels(lens.cy), terms.empty() ? "none" : joined(terms, " · ")});
    }
    return table.markup();
}

std::string placeOnTheMap(const Workspace& workspace) {
    html::Table table({"Coordinates and accuracy"});
    for (const std::string& line : mapStatement(workspace)) table.add({line});
    return table.markup();
}

std::string audit(const Workspace& workspace) {
    html::Table table({verdictOf(workspace), ""});
    for (const Manifest::Test& test : workspace.audit())
        table.add({test.message, test.passed ? "passed" : "failed"}, test.passed ? "" : "changed");
    return table.markup();
}

std::string edits(const Project& project) {
    html::Table table({"In force, oldest first"});
    for (std::size_t i = 0; i < project.editsApplied; ++i) table.add({describe(project.edits[i])});
    return table.markup();
}

/// Those that were changed come first.
std::string settings(const Project& project) {
    html::Table table({"Key", "Value", "Default", "Meaning"});
    const std::vector<DeclaredSetting> all = allSettings(project);
    for (const bool changed : {true, false})
        for (const auto& [setting, defaultValue] : all)
            if ((setting.get() != defaultValue) == changed)
                table.add({setting.key, setting.get(), changed ? defaultValue : "", setting.help},
                          changed ? "changed" : "");
    return table.markup();
}

std::string reportOf(const Workspace& workspace) {
    const Project& project = workspace.project();
    const std::optional<SparseModel> model = posesOf(workspace);
    const std::string name = html::escaped(project.folder.stem().string());
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · Maquette</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p class="muted">{2}</p>
)",
                       name, kStyle, html::escaped(summary(workspace))) +
           html::section("Audit", audit(workspace)) +
           html::section("Model and cameras", report::pictures(workspace)) +
           html::section("Warnings", warnings(workspace)) +
           html::section("Stages and times", stages(workspace)) +
           html::section("Calibration", model ? calibration(workspace, *model) : "") +
           html::section("Place on the map", placeOnTheMap(workspace)) + report::surveySections(workspace) +
           html::section("Maps", report::mapFigures(workspace)) +
           html::section("Convergence", report::plots(workspace)) +
           html::section(kindOf(workspace.captures()) == photosKind().name ? "Photos" : "Inputs",
                         inputs(workspace, model ? &*model : nullptr)) +
           html::section("Edits", edits(project)) + html::section("Settings", settings(project)) +
           "</body>\n</html>\n";
}

const StageStatus& firstStageOf(const Workspace& workspace) {
    return *std::ranges::find_if(
        workspace.stages(), [](const StageStatus& status) { return status.state != StageState::Skipped; });
}

}  // namespace

Export reportExport() {
    return {.name = "report",
            .title = "Report",
            .help = "One HTML page about the project",
            .suffix = "-report.html",
            .target = [](const Graph& graph) { return graph.nodes[graph.plainCount() - 1].name; },
            .source = firstStageOf,
            .explainsFailure = true,
            .write = [](const ExportJob& job) { writeFile(job.path, reportOf(job.workspace)); }};
}

}  // namespace maquette
