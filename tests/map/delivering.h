#pragma once

#include "core/pipeline/edits/action.h"
#include "core/pipeline/export.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/run.h"

namespace maquette::test {

/// Computes what the files need, and writes them. Each name is that of an export, and then its extension.
inline Workspace deliver(const Project& project, Backend& backend, const std::vector<std::string>& names,
                         ExportRequest request = {}) {
    for (const std::string& name : names)
        request.paths[name.substr(0, name.find('.'))] = project.folder.parent_path() / name;
    checkExport(project, request);
    JobControl control;
    Workspace workspace = runProject(project, std::make_shared<ResultStore>(project.folder, backend),
                                     {.targets = targetsOf(graphOf(project), request)}, control);
    exportResults(workspace, request);
    return workspace;
}

inline void perform(Project& project, const Workspace& workspace, const std::string& name,
                    const EditWords& words) {
    for (const EditAction& action : editActions())
        if (action.name == name) action.perform(project, workspace, words);
}

}  // namespace maquette::test
