#pragma once

#include "core/align/align.h"
#include "ui/model/edit_tools.h"

namespace maquette {

/// The result of the stage "align", ready to draw.
struct AlignedScans {
    struct Scan {
        std::string name;
        PointsLayer layer;          ///< In its place, and in its own colour.
        std::vector<Vec3f> points;  ///< In the scan's own frame.
    };
    Alignment alignment;
    std::vector<Scan> scans;

    /// Requires the stage to be done.
    explicit AlignedScans(const Workspace& workspace);
};

enum class StartMethod { Drag, Pairs };

/// Shows two scans in place of the viewport's layers, lets the user put one roughly on the other, and aligns
/// again from there.
[[nodiscard]] EditTool* makeStartTool(EditTool::Context context, std::shared_ptr<const AlignedScans> scans,
                                      StartMethod method);

}  // namespace maquette
