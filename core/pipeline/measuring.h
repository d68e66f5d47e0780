#pragma once

#include "core/measure/measure.h"
#include "core/pipeline/edits/seen_frame.h"

namespace maquette {

/// The furthest mesh that is up to date, or else the cloud, in the model frame. Throws `stale` until the
/// poses are solved, and `lost_edit`.
[[nodiscard]] measure::Gauge gaugeOf(const Workspace& workspace);

/// Points of an edit's frame, in the model frame as it is now. Throws `lost_edit`.
[[nodiscard]] std::vector<Vec3d> inModelFrame(const Workspace& workspace, const char* editKind,
                                              const Anchoring& anchoring, std::vector<Vec3d> points);

struct KeptReading {
    std::string name;
    measure::Kind kind = measure::Kind::Point;
    std::vector<Vec3d> points;  ///< In the model frame.
    measure::Reading reading;
    std::string problem;  ///< Why it cannot be measured now.
    double clicking = 0;  ///< As `measure::read` takes it.

    [[nodiscard]] const std::string& text() const { return problem.empty() ? reading.text : problem; }
};
/// The measurements that are kept, taken anew on the model as it is.
[[nodiscard]] std::vector<KeptReading> keptReadings(const Workspace& workspace, const measure::Gauge& gauge);
/// A line for each, with tabs between its name, value, details and note.
[[nodiscard]] std::string readingsText(const std::vector<KeptReading>& readings, bool isInMetres);

/// As CSV or DXF, by its extension. Throws `bad_output` for a file that the project reads.
void writeSection(const Project& project, const std::filesystem::path& path, const measure::Section& section,
                  const measure::Gauge& gauge);

}  // namespace maquette
