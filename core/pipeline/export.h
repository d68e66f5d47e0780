#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

class JobControl;

enum class UpAxis { Z, Y };

/// An empty path is not written.
struct ExportRequest {
    std::filesystem::path cameras;  ///< A folder, for a binary COLMAP model.
    std::filesystem::path cloud;
    std::filesystem::path mesh;
    UpAxis up = UpAxis::Z;
    std::filesystem::path trajectory;  ///< Of a recording, in TUM's format.
    std::filesystem::path dataset;     ///< A folder, for trainers of splats and radiance fields.
    std::filesystem::path report;
    std::filesystem::path poses;  ///< Of range scans.
};

/// Throws for a format that cannot be written or a file that is an input, so that a run can fail early.
void checkExport(const Project& project, const ExportRequest& request);

/// Computes nothing. Throws `stale`, having written nothing, if a result that it needs is not done.
/// Returns warnings about what was written. With a `control`, a long export shows progress and can be
/// stopped.
std::vector<Warning> exportResults(const Workspace& workspace, const ExportRequest& request,
                                   JobControl* control = nullptr);

}  // namespace maquette
