#pragma once

#include <QString>

#include "ui/session/session.h"

class QWidget;

// Drives the window without a user. Each call runs the event loop until it is done, and throws an Error.
namespace maquette {

/// Waits until nothing is running or loading, and the views have drawn what arrived.
void settle(Session& session);

/// Selects the stage whose view has this name.
void showView(Session& session, const std::string& name);

/// Shows a step of the selected stage: from the recording if it has that snapshot, else by replaying the
/// solver, which is left paused after it.
void showStep(Session& session, int step);

void saveScreenshot(Session& session, QWidget& window, const QString& path);

/// Films the selected stage's steps, and then its result, through the program ffmpeg.
void saveMovie(Session& session, QWidget& window, const QString& path);

}  // namespace maquette
