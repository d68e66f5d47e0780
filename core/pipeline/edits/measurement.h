#pragma once

#include "core/measure/measure.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

/// A measurement that is kept. No stage reads it.
struct Measurement {
    static constexpr const char* kKind = "measurement";
    std::string name;
    std::string of;        ///< One of `measure::kKindNames`; empty if it only takes another away.
    std::string replaces;  ///< The name of that other, if it is not its own.
    Anchoring anchoring;
    std::vector<Vec3d> points;
    double clicking = 0;  ///< As `measure::read` takes it. It is saved beside the fields, unless it is 0.

    void fields(EditFields& field) {
        field.text("name", name);
        field.text("of", of);
        field.text("replaces", replaces);
        field(anchoring, points);
    }
};

/// Those that stand, oldest first.
[[nodiscard]] std::vector<Measurement> measurementsOf(const Project& project);

/// The points are in the model frame. An empty name becomes one such as "Distance 2"; one that is in use
/// replaces that measurement.
[[nodiscard]] Edit measurementEdit(const Project& project, const SeenFrame& frame, const std::string& name,
                                   measure::Kind kind, const std::vector<Vec3d>& points, double clicking = 0);
/// An empty new name deletes it.
[[nodiscard]] Edit renameMeasurementEdit(const Project& project, const std::string& name,
                                         const std::string& newName);

}  // namespace maquette
