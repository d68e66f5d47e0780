#pragma once

#include <QStringList>

#include "ui/session/session.h"

namespace maquette {

/// Opens a project. Given anything else, it makes a project of those inputs: beside them if it can, else
/// among the user's documents. New inputs are checked.
void openPaths(Session& session, const QStringList& paths, Reply onOpen = {});

/// Makes a project of the inputs in that folder, which must be new, and opens it.
void openAsNewProject(Session& session, const QStringList& paths, const QString& folder);

/// Renders the sample capture, unless it is there from before, then opens and runs it.
void openSample(Session& session);

/// Runs the listed stages that are not done, and moves from stage to stage with it.
void runAndFollow(Session& session);

/// The newest first; those that no longer exist are left out.
[[nodiscard]] QStringList recentProjects();
void rememberProject(const QString& folder);

}  // namespace maquette
