#include <fmt/core.h>

#include "core/measure/units.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/bars.h"
#include "core/pipeline/edits/measurement.h"
#include "core/pipeline/exports/html.h"
#include "core/pipeline/exports/report.h"
#include "core/pipeline/measuring.h"

namespace maquette::report {
namespace {

std::string controlPoints(const Workspace& workspace) {
    html::Table table({"Point", "Role", "#x", "#y", "#z", "#Marks", "#Error (m)", "#East", "#North", "#Up"});
    const ControlTable control = controlTableOf(workspace);
    for (const ControlTable::Row& row : control.rows) {
        const auto& [name, at, hasHeight, marks] = row.point;
        const Vec3d error = row.errorM.value_or(Vec3d{});
        const auto metres = [&](double value) { return row.errorM ? fmt::format("{:.3f}", value) : ""; };
        table.add({name, row.role(), fmt::format("{}", at.x), fmt::format("{}", at.y),
                   hasHeight ? fmt::format("{}", at.z) : "", std::to_string(marks.size()),
                   metres(norm(error)), metres(error.x), metres(error.y), metres(error.z)},
                  row.isLeftOut ? "problem" : "");
    }
    return control.rows.empty()
               ? ""
               : "<p class=\"muted\">In " + html::escaped(control.system) + "</p>\n" + table.markup();
}

std::string scaleBars(const Workspace& workspace) {
    html::Table table({"Bar", "#Given", "#Residual"});
    for (int number = 0; const ScaleBar& bar : scaleBarsOf(workspace))
        table.add(
            {std::to_string(++number), measure::amountText(bar.lengthM, 0, 1, true), residualText(bar)});
    return table.markup();
}

std::string measurements(const Workspace& workspace) {
    if (measurementsOf(workspace.project()).empty()) return "";
    const measure::Gauge gauge = gaugeOf(workspace);
    html::Table table({"Name", "Kind", "Value (95 %)", "Details", "Note"});
    for (const KeptReading& kept : keptReadings(workspace, gauge))
        table.add({kept.name, measure::kKindNames[int(kept.kind)], kept.text(),
                   kept.reading.detailText(gauge.isInMetres), kept.reading.note},
                  kept.problem.empty() ? "" : "problem");
    return table.markup();
}

}  // namespace

std::string surveySections(const Workspace& workspace) {
    const auto section = [&](const char* title, std::string (*body)(const Workspace&)) {
        try {
            return html::section(title, body(workspace));
        } catch (const Error& error) {
            return html::section(title, "<p class=\"problem\">" + html::escaped(error.what()) + "</p>\n");
        }
    };
    return section("Control points", controlPoints) + section("Scale bars", scaleBars) +
           section("Measurements", measurements);
}

}  // namespace maquette::report
