#include "core/pipeline/edits/measurement.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace maquette {
namespace {

std::string plainName(const std::string& name) {
    std::string plain(trimmed(name));
    std::ranges::replace_if(
        plain, [](unsigned char letter) { return letter < ' '; }, ' ');
    return plain;
}

constexpr const char* kClicking = "clicking";

Edit editOf(const Measurement& measurement) {
    Edit edit = savedForm(measurement);
    if (measurement.clicking > 0) edit.values[kClicking] = fmt::format("{:.4g}", measurement.clicking);
    return edit;
}

}  // namespace

std::vector<Measurement> measurementsOf(const Project& project) {
    std::vector<Measurement> kept;
    for (const Edit* saved : savedEdits<Measurement>(project)) {
        Measurement edit = *editAs<Measurement>(*saved);
        if (saved->values.contains(kClicking) && !edit.points.empty())
            edit.clicking = parseNumber(saved->values.at(kClicking)).value_or(0);
        auto old =
            std::ranges::find(kept, edit.replaces.empty() ? edit.name : edit.replaces, &Measurement::name);
        if (old != kept.end()) old = kept.erase(old);
        if (!edit.of.empty()) kept.insert(old, std::move(edit));
    }
    return kept;
}

Edit measurementEdit(const Project& project, const SeenFrame& frame, const std::string& name,
                     measure::Kind kind, const std::vector<Vec3d>& points, double clicking) {
    Measurement made{.name = plainName(name),
                     .of = measure::kKindNames[int(kind)],
                     .points = points,
                     .clicking = clicking};
    if (!points.empty()) made.anchoring = frame.required(Measurement::kKind);
    const std::vector<Measurement> kept = measurementsOf(project);
    for (int number = 1; made.name.empty(); ++number) {
        const std::string next =
            char(made.of[0] - 'a' + 'A') + made.of.substr(1) + ' ' + std::to_string(number);
        if (std::ranges::count(kept, next, &Measurement::name) == 0) made.name = next;
    }
    return editOf(made);
}

Edit renameMeasurementEdit(const Project& project, const std::string& name, const std::string& newName) {
    const std::vector<Measurement> kept = measurementsOf(project);
    const auto old = std::ranges::find(kept, name, &Measurement::name);
    checkEdit(old != kept.end(), name, "no measurement has this name",
              "\"maquette measure PROJECT list\" lists them.");
    if (plainName(newName).empty()) return savedForm(Measurement{.name = name});
    checkEdit(std::ranges::count(kept, plainName(newName), &Measurement::name) == 0, newName,
              "a measurement has this name already", "Choose another.");
    return editOf({plainName(newName), old->of, name, old->anchoring, old->points, old->clicking});
}

EditActions measurementActions() {
    return {{"unmeasure", "NAME", 1, 1, [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(renameMeasurementEdit(project, words[0], ""));
             }}};
}

}  // namespace maquette
