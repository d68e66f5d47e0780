#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/json_forms.h"
#include "app/cli/status.h"
#include "core/base/text.h"
#include "core/geo/map_frame.h"
#include "core/measure/units.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/bars.h"
#include "core/pipeline/edits/measurement.h"
#include "core/pipeline/measuring.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

/// The console prints no tabs.
std::string spaced(std::string text) {
    for (std::size_t at = text.find('\t'); at != std::string::npos; at = text.find('\t', at))
        text.replace(at, 1, "   ");
    return text;
}

Json toJson(const KeptReading& kept, const measure::Gauge& gauge) {
    const measure::Reading& reading = kept.reading;
    Json json{{"kind", measure::kKindNames[int(kept.kind)]}};
    if (!kept.name.empty()) json["name"] = kept.name;
    if (!kept.problem.empty()) return json["problem"] = kept.problem, json;
    json["value"] =
        kept.kind == measure::Kind::Point ? jsonOf(reading.coordinates) : Json(reading.amount.value);
    json["unit"] = measure::unitName(reading.amount.power, gauge.isInMetres);
    json["uncertainty"] = reading.uncertainty;
    for (const measure::Amount& detail : reading.details) json["details"][detail.name] = detail.value;
    if (kept.kind == measure::Kind::Point && !gauge.system.empty()) json["crs"] = gauge.system;
    if (!reading.note.empty()) json["note"] = reading.note;
    return json;
}

void listMeasurements(const Workspace& workspace, const measure::Gauge& gauge, Console& console) {
    const std::vector<KeptReading> readings = keptReadings(workspace, gauge);
    Json json{{"measurements", Json::array()}, {"scale_bars", Json::array()}};
    for (const KeptReading& kept : readings) json["measurements"].push_back(toJson(kept, gauge));
    std::string text =
        readings.empty() ? "No measurement is kept." : readingsText(readings, gauge.isInMetres);
    for (int number = 0; const ScaleBar& bar : scaleBarsOf(workspace)) {
        json["scale_bars"].push_back({{"length_m", bar.lengthM}, {"residual_m", bar.residualM()}});
        text += fmt::format("\nScale bar {}\t{}\tresidual {}", ++number,
                            measure::amountText(bar.lengthM, 0, 1, true), residualText(bar));
    }
    console.result(json, spaced(text));
}

/// In the model frame of the current results. On a map, a point may be given in its coordinates too.
std::vector<Vec3d> pointsOf(const EditWords& words, const Workspace& workspace, const measure::Gauge& gauge) {
    const SeenFrame frame = frameOfExports(workspace);
    std::vector<Vec3d> given;
    for (std::size_t i = 0; i < words.size(); ++i) {
        requireInRange({words.point(i)}, Measurement::kKind);
        given.push_back(words.point(i) - frame.origin);
    }
    std::vector<Vec3d> points = inModelFrame(workspace, Measurement::kKind, frame.anchoring, given);
    for (std::size_t i = 0; gauge.map && i < points.size(); ++i) {
        const double fromMap = norm(given[i] - gauge.map->origin()),
                     fromOrigin = norm(given[i] - gauge.origin);
        if (minOf(fromMap, fromOrigin) >= norm(given[i])) continue;
        points[i] = fromMap <= fromOrigin ? gauge.map->worldFromMap(given[i]) : given[i] - gauge.origin;
    }
    return points;
}

void measureProject(const Arguments& arguments, Console& console) {
    const bool lists = arguments.one("WHAT") == "list";
    if (lists && (arguments.has("POINT") || arguments.has("--name")))
        refuseUsage("list", "it takes no points and no name", "Write: maquette measure PROJECT list");
    if (arguments.has(kOutput) && arguments.one("WHAT") != "section")
        refuseUsage("-o", "only a section is written to a file", "Leave it out.");
    const OpenProject open(loadProject(arguments.one("PROJECT")));
    const Workspace& workspace = open.workspace();
    const measure::Gauge gauge = gaugeOf(workspace);
    if (lists) return listMeasurements(workspace, gauge, console);

    KeptReading made{arguments.one("--name"), measure::kindNamed(arguments.one("WHAT")),
                     pointsOf({arguments.all("POINT")}, workspace, gauge)};
    if (!measure::takes(made.kind, made.points.size()))
        refuseUsage(arguments.one("WHAT"), "it has the wrong number of points",
                    measure::pointsWanted(made.kind));
    made.reading = measure::read(gauge, made.kind, made.points);
    if (arguments.has(kOutput))
        writeSection(workspace.project(), arguments.one(kOutput), made.reading.section, gauge);
    if (arguments.has("--name"))
        updateProject(arguments.one("PROJECT"), [&](Project& project) {
            project.apply(
                measurementEdit(project, frameOfResults(workspace), made.name, made.kind, made.points));
        });
    console.result(toJson(made, gauge), spaced(readingsText({made}, gauge.isInMetres)));
}

void listControl(const Arguments& arguments, Console& console) {
    const OpenProject open(loadProject(arguments.one("PROJECT")));
    if (arguments.has(kOutput)) writeControlTable(open.workspace(), arguments.one(kOutput));
    const ControlTable table = controlTableOf(open.workspace());
    Json json{{"crs", table.system}, {"points", Json::array()}};
    std::string text = table.rows.empty() ? "There are no control points." : "In " + table.system;
    for (const ControlTable::Row& row : table.rows) {
        const auto& [name, at, hasHeight, marks] = row.point;
        json["points"].push_back({{"name", name},
                                  {"position", {at.x, at.y, hasHeight ? Json(at.z) : Json()}},
                                  {"role", row.role()},
                                  {"marks", marks.size()},
                                  {"error_m", row.errorM ? Json(norm(*row.errorM)) : Json()},
                                  {"offset_m", row.errorM ? jsonOf(*row.errorM) : Json()}});
        text += fmt::format("\n{}\t{}\t{}{}", name, row.role(), counted(marks.size(), "mark"),
                            row.errorM ? fmt::format("\toff by {:.3f} m", norm(*row.errorM)) : "");
    }
    console.result(json, spaced(text));
}

}  // namespace

Command measureCommand() {
    std::vector<std::string> choices(measure::kKindNames.begin(), measure::kKindNames.end());
    choices.emplace_back("list");
    return {
        "measure",
        "Measures the model, and gives the value with its unit and uncertainty",
        {projectParameter(),
         {.name = "WHAT",
          .help = "What to measure; list gives those that are kept",
          .required = true,
          .choices = choices},
         {.name = "POINT",
          .help = "X,Y,Z, as in the exports or on the map; with none, area and volume are the whole model's",
          .count = Parameter::Count::Many},
         {.name = "--name",
          .help = "Keeps the measurement in the project, under this name",
          .valueName = "NAME"},
         {.name = kOutput, .help = "Writes a section's profile, as CSV or DXF", .valueName = "FILE"}},
        measureProject};
}

Command controlCommand() {
    return {"control",
            "Lists the control points, with their errors",
            {projectParameter(),
             {.name = kOutput,
              .help = "Writes them: FILE.csv has coordinates and errors, FILE.txt the marks",
              .valueName = "FILE"}},
            listControl};
}

}  // namespace maquette::cli
