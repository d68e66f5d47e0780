#pragma once

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/pipeline/export.h"

// The options of the commands that export.
namespace maquette::cli {

/// One for each export, "--up" and "--unit".
[[nodiscard]] std::vector<Parameter> exportParameters();
[[nodiscard]] ExportRequest exportRequestOf(const Arguments& arguments);

/// Writes the exports and tells of them. Returns the JSON fields "written" and "warnings".
Json exportAndTell(const Workspace& workspace, const ExportRequest& request, JobControl& control,
                   Console& console);

}  // namespace maquette::cli
